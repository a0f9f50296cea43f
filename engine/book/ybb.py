"""YaneuraOu's binary book: a header, an index that is sorted by packed position, and then the moves."""

from __future__ import annotations

import struct
from collections.abc import Callable
from pathlib import Path

from cython_ext.notation import yaneuraou_move_text
from engine.book.sorted_records import SortedRecords, read_at
from engine.book.syntax import BookError, BookMove, Key

MAGIC = b"YANE-BINBOOK-"

_HEADER = struct.Struct("<16sQQ")  # magic, positions, flags
_POSITION = struct.Struct("<32sQHH")  # packed, the offset of its moves, move number, how many moves
_HAS_DEPTHS = 1


class YbbBook:
    def __init__(self, path: Path, on_error: Callable[[str], object]) -> None:
        with path.open("rb") as file:
            magic, count, flags = _HEADER.unpack(read_at(file, 0, _HEADER.size))
        if magic != MAGIC + b"V1\0" or flags & ~_HAS_DEPTHS:
            raise BookError("is in a later version of the .ybb format than 1")
        self._path = path
        self._index = SortedRecords(path, _HEADER.size, count, _POSITION, on_error)
        self._moves_start = _HEADER.size + count * _POSITION.size
        self._move = struct.Struct("<HhH" if flags else "<Hh")
        with path.open("rb") as file:
            _, offset, _, moves = _POSITION.unpack(read_at(file, self._moves_start - _POSITION.size, _POSITION.size))
            read_at(file, self._moves_start + offset, moves * self._move.size)

    def entries(self, key: Key) -> list[BookMove]:
        if not (b"K" in key.board and b"k" in key.board):
            return []
        with self._path.open("rb") as file:
            return [
                BookMove(yaneuraou_move_text(move), "", score, sum(depth), 1)
                for _, offset, _, moves in self._index.find(file, key.position().pack())
                for move, score, *depth in self._move.iter_unpack(
                    read_at(file, self._moves_start + offset, moves * self._move.size)
                )
            ]
