"""What kind of file a book is, and so how it is read."""

from __future__ import annotations

import io
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from engine.book import ybb
from engine.book.apery import AperyBook, is_apery
from engine.book.in_memory import InMemoryBook
from engine.book.on_disk import OnDiskBook
from engine.book.sbk import SbkBook, is_sbk
from engine.book.syntax import BookError, content, is_move, parse_key
from engine.system.textfile import decode

Book = InMemoryBook | OnDiskBook | ybb.YbbBook | AperyBook | SbkBook

_MAX_IN_MEMORY_BYTES = 16 << 20
_HEAD_BYTES = 1 << 16
_HEADER = b"#YANEURAOU-DB"
_ARCHIVES = (b"PK\x03\x04", b"7z\xbc\xaf", b"\x1f\x8b", b"\xfd7zXZ", b"Rar!")
_OTHER_FORMATS = {".bin": "Apery's", ".sbk": "ShogiGUI's", ".ybb": "YaneuraOu's binary"}


def open_book(path: Path, on_error: Callable[[str], object], on_warning: Callable[[str], object]) -> Book:
    """Raises OSError or BookError. The callbacks hear of faults that leave the book in use."""
    size = path.stat().st_size
    if not path.is_file():
        raise BookError("is a folder" if path.is_dir() else "is not a file")
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(ybb.MAGIC):
        return ybb.YbbBook(path, on_error)
    if is_sbk(head):
        return SbkBook(path)
    # All that counts in a .db is ASCII, so only one in UTF-16 has to be decoded.
    wide = not _is_book(head)
    if wide and not _is_book(_as_utf8(head)):
        if is_apery(head):
            return AperyBook(path, on_error)
        raise BookError(_why_not_a_book(path, head))
    if size <= _MAX_IN_MEMORY_BYTES:
        with io.BytesIO(_as_utf8(path.read_bytes())) if wide else path.open("rb") as text:
            # Line by line, because one call that splits it all would keep the GIL from the watchdog.
            return InMemoryBook((line for chunk in text for line in chunk.rstrip().split(b"\r")), on_warning)
    if wide:
        raise BookError("is in UTF-16 and too large to read whole; save it as UTF-8")
    return OnDiskBook(path, on_error)


def _as_utf8(raw: bytes) -> bytes:
    return (decode(raw) or "").encode()


def _is_book(head: bytes) -> bool:
    """The header is only a comment, and books written by hand go without."""
    if head.startswith(_ARCHIVES):
        return False
    lines = filter(None, map(content, head.splitlines()))
    return _HEADER in head or any(is_move(second) and parse_key(first) for first, second in pairwise(lines))


def _why_not_a_book(path: Path, head: bytes) -> str:
    if not head:
        return "is empty"
    if head.startswith(_ARCHIVES):
        return "is an archive; unpack it first"
    if kind := _OTHER_FORMATS.get(path.suffix.lower()):
        return f"is named as a book in {kind} format, but is damaged or is something else"
    return "is no .ybb, .sbk or Apery book, and not in YaneuraOu's .db format, which has an sfen line and its moves"
