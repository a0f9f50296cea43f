"""A sorted book that stays on disk and is probed by binary search, as with YaneuraOu's `BookOnTheFly`.

The file is opened for each lookup and never mapped, so it may shrink, change or go in mid-game.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from engine.book.syntax import BookError, BookMove, Key, content, parse_entries, parse_key, starts_position

_BLOCK = 2048
# No position has this many bytes of moves. An unfinished download has gigabytes of zeros.
_LONGEST_GAP = 1 << 20
_SAMPLES = 64
_SAMPLE_POSITIONS = 32
_TAIL = 1 << 16
_AFTER_ALL = b"\xff"


class OnDiskBook:
    def __init__(self, path: Path, on_error: Callable[[str], object]) -> None:
        self._path = path
        self._on_error = on_error
        self._seems_sorted = True
        with path.open("rb") as file:
            self._check_order(file)

    def entries(self, key: Key) -> list[BookMove]:
        lines: list[bytes] = []
        with self._path.open("rb") as file:
            # The position may come several times, with other move numbers, and among others with other hands.
            beyond = 0
            for found, moves in _positions(file, self._bisect(file, key.board)):
                if found == key:
                    lines += moves
                beyond = beyond + 1 if found.board > key.board else 0
                if beyond == 2:
                    break
        return parse_entries(lines)

    def _bisect(self, file: BinaryIO, board: bytes) -> int:
        """An offset shortly before the first position with this board."""
        low, high = 0, file.seek(0, os.SEEK_END)
        least, most = b"", _AFTER_ALL
        while high - low > _BLOCK:
            middle = (low + high) // 2
            # The median of three, so that one garbled position cannot hide half of the book.
            probe = sorted([*_boards(file, middle, 3), _AFTER_ALL, _AFTER_ALL, _AFTER_ALL][:3])[1]
            if not least <= probe <= most:
                self._report_unsorted()
            if probe < board:
                low, least = middle, probe
            else:
                high, most = middle, probe
        return low

    def _check_order(self, file: BinaryIO) -> None:
        """Reading it all would take minutes. Samples show a shuffle or joined books, and the tail shows additions."""
        size = file.seek(0, os.SEEK_END)
        starts = [size * sample // _SAMPLES for sample in range(_SAMPLES)]
        runs = [_boards(file, start, _SAMPLE_POSITIONS) for start in starts]
        runs.append(_boards(file, max(starts[-1], size - _TAIL), _TAIL))
        if any(run != sorted(run) for run in (*runs, [run[0] for run in runs if run])):
            self._report_unsorted()

    def _report_unsorted(self) -> None:
        if self._seems_sorted:
            self._seems_sorted = False
            self._on_error("is not sorted and too large to read whole, so positions will be missed; sort it by SFEN")


def _boards(file: BinaryIO, offset: int, count: int) -> list[bytes]:
    # Passing over the move lines unread is most of a lookup's speed.
    keys = (parse_key(content(line)) for line in _lines(file, offset) if b"sfen" in line)
    return [key.board for key in islice(filter(None, keys), count)]


def _positions(file: BinaryIO, offset: int) -> Iterator[tuple[Key, list[bytes]]]:
    key: Key | None = None
    moves: list[bytes] = []
    for line in map(content, _lines(file, offset)):
        if starts_position(line):
            if key:
                yield key, moves
            key, moves = parse_key(line), []
        else:
            moves.append(line)
    if key:
        yield key, moves


def _lines(file: BinaryIO, offset: int) -> Iterator[bytes]:
    """The lines that start at `offset` or later."""
    file.seek(max(0, offset - 1))
    rest = b"#" if offset else b""  # makes a comment of the line that began earlier
    gap = 0
    while block := file.read(_BLOCK):
        gap = 0 if b"sfen" in block else gap + len(block)
        if gap > _LONGEST_GAP:
            raise BookError(f"is damaged: the megabyte before byte {file.tell()} holds no position")
        *lines, rest = (rest + block).replace(b"\r", b"\n").split(b"\n")
        yield from lines
        rest = rest[:_BLOCK]
    yield rest
