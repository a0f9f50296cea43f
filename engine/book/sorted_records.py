"""A file of equal records, sorted by a key and searched on disk. It is opened for each lookup, and never mapped."""

from __future__ import annotations

import struct
from bisect import bisect_left
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from engine.book.syntax import BookError

_SAMPLES = 1024


class SortedRecords:
    """A record's first field is its key."""

    def __init__(
        self, path: Path, start: int, count: int, record: struct.Struct, on_error: Callable[[str], object]
    ) -> None:
        self._start, self._count, self._record = start, count, record
        if not count:
            raise BookError("holds no position")
        with path.open("rb") as file:
            numbers = (*range(0, count, -(-count // _SAMPLES)), count - 1)
            keys = [self._read(file, number)[0] for number in numbers]
        if keys != sorted(keys):
            on_error("is not sorted, so positions will be missed")

    def find(self, file: BinaryIO, key: Any) -> Iterator[tuple[Any, ...]]:
        first = bisect_left(range(self._count), key, key=lambda number: self._read(file, number)[0])
        for number in range(first, min(self._count, first + _SAMPLES)):
            if (record := self._read(file, number))[0] != key:
                return
            yield record

    def _read(self, file: BinaryIO, number: int) -> tuple[Any, ...]:
        return self._record.unpack(read_at(file, self._start + number * self._record.size, self._record.size))


def read_at(file: BinaryIO, offset: int, size: int) -> bytes:
    if offset + size > (end := file.seek(0, 2)):
        raise BookError(f"is cut short or damaged: it refers to byte {offset + size}, and has {end}")
    file.seek(offset)
    return file.read(size)
