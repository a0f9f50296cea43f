"""Text files as people save them: in any usual encoding, with any line ending, and with stray blanks."""

from __future__ import annotations

import codecs
import contextlib
import re
from pathlib import Path
from typing import NamedTuple


class TextError(ValueError):
    """A file that is no text, or a line in it that makes no sense."""


class TextLine(NamedTuple):
    path: Path
    number: int
    text: str

    def error(self, cause: object) -> TextError:
        return TextError(f"{self.path}, line {self.number}: {cause}")


def read_lines(path: Path) -> list[TextLine]:
    """The lines that are not blank, stripped, and numbered as an editor does. Raises OSError or TextError."""
    return split_lines(path, path.read_bytes())


def split_lines(path: Path, raw: bytes) -> list[TextLine]:
    """As `read_lines`, for a file whose content is at hand."""
    # Joining files leaves a BOM in the middle, and DOS ends a file with Ctrl-Z.
    text = decode(path, raw).replace("\ufeff", "").rstrip("\x1a")
    lines = enumerate(re.split(r"\r*\n|\r", text), 1)
    return [TextLine(path, number, line.strip()) for number, line in lines if line.strip()]


def decode(path: Path, raw: bytes) -> str:
    wide = utf16_encoding(raw)
    # A file that starts with a BOM may still have had a cp932 comment pasted in.
    raw = raw if wide else raw.removeprefix(codecs.BOM_UTF8)
    for encoding in (wide,) if wide else ("utf-8", "cp932"):
        with contextlib.suppress(UnicodeDecodeError):
            if "\0" not in (text := raw.decode(encoding)):
                return text
    raise TextError(f"{path} is not text in UTF-8, UTF-16 or Shift_JIS")


def utf16_encoding(raw: bytes) -> str | None:
    """The codec for these bytes, if they look like UTF-16."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in raw:
        # Without a BOM, the zero byte of each ASCII letter tells the byte order.
        return "utf-16-be" if raw[::2].count(0) > raw[1::2].count(0) else "utf-16-le"
    return None
