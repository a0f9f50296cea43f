"""Text files as people save them: in any usual encoding, with any line ending, and with stray blanks."""

from __future__ import annotations

import codecs
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

EIGHT_BIT = ("utf_8", "cp932")
_ENCODINGS = (*EIGHT_BIT, "utf_16", "utf_16_le", "utf_16_be")
_LARGEST = 256 << 20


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
    raw = bytearray()
    with path.open("rb") as file:
        # In pieces, because a pipe or a device has no size, and may have no end.
        while piece := file.read(1 << 20):
            raw += piece
            if max(len(raw), os.fstat(file.fileno()).st_size) > _LARGEST:
                raise TextError(f"{path} is larger than the limit of {_LARGEST >> 20} MB")
    return split_lines(path, bytes(raw))


def split_lines(path: Path, raw: bytes) -> list[TextLine]:
    """As `read_lines`, for a file whose content is at hand."""
    # DOS ends a file with Ctrl-Z.
    lines = enumerate(re.split(r"\r*\n|\r", text_of(path, raw).rstrip("\x1a")), 1)
    return [TextLine(path, number, line.strip()) for number, line in lines if line.strip()]


def text_of(path: Path, raw: bytes) -> str:
    text = decode(raw)
    if text is None or "\0" in text:
        raise TextError(f"{path} is not text in UTF-8, UTF-16 or Shift_JIS")
    return text


def decode(raw: bytes, encodings: Sequence[str] = _ENCODINGS) -> str | None:
    """The text without BOMs, which joining files leaves in the middle too. None if it is in none of the encodings."""
    if raw.isascii() and b"\0" not in raw:
        # The import takes as long as a whole launch.
        return raw.decode()
    from charset_normalizer import from_bytes

    # By its default threshold, an SFEN is too disorderly to be text.
    match = from_bytes(raw.replace(codecs.BOM_UTF8, b""), cp_isolation=list(encodings), threshold=math.inf).best()
    return None if match is None else str(match).replace("\ufeff", "")
