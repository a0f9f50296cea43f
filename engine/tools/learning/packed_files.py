"""Files of PSV or hcpe records, as other engines write them. They have no header, so their content tells which."""

from __future__ import annotations

import contextlib
import random
import zlib
from collections.abc import Iterator
from pathlib import Path

from cython_ext import NotationError, Position
from engine.tools.learning._batches import ShuffleBuffer
from engine.tools.learning._packed import count_records, record_size
from engine.tools.learning.records import DataError, Warn, has_magic

PIECE = 256
"""Records that are read at once."""

_HELD_OUT_ONE_IN = 64
_PACKED_BYTES = 32
_MOST_CHUNKS = 1 << 16


class PackedFile:
    def __init__(self, path: Path, is_hcpe: bool, head: bytes, warn: Warn) -> None:
        self.positions, tail = divmod(path.stat().st_size, record_size(is_hcpe))
        self.checksum = zlib.crc32(head) + self.positions
        self._path, self._is_hcpe, self._warn = path, is_hcpe, warn
        self._head, self._is_whole = head, True
        if tail:
            warn(f"{path} has a torn tail of {tail} bytes; its whole positions are kept")

    def first_positions(self) -> Iterator[Position]:
        for start in range(0, len(self._head), record_size(self._is_hcpe)):
            with contextlib.suppress(NotationError):
                yield Position.unpack(self._head[start : start + _PACKED_BYTES], "hcp" if self._is_hcpe else "psfen")

    def sweep(
        self, buffer: ShuffleBuffer, held_out: bool, seed: int, first: int, step: int
    ) -> Iterator[tuple[int, float]]:
        """Adds every `step`th record, by chunks in a shuffled order. Yields how many, and the share that is done."""
        size, pieces = PIECE * record_size(self._is_hcpe), -(-self.positions // PIECE)
        in_a_chunk = pieces // _MOST_CHUNKS + 1
        starts = [
            start
            for number, start in enumerate(range(0, pieces, in_a_chunk))
            if (number % _HELD_OUT_ONE_IN == 1) == held_out
        ]
        random.Random(seed).shuffle(starts)
        with self._path.open("rb") as file:
            for done, start in enumerate(starts):
                file.seek(start * size)
                for _ in range(in_a_chunk):
                    added, unread = buffer.add_packed(file.read(size), self._is_hcpe, first, step)
                    if unread and self._is_whole:
                        self._is_whole = False
                        self._warn(f"{self._path} is damaged before byte {file.tell()}; its whole positions are kept")
                    yield added, done / len(starts)


def as_packed_file(path: Path, warn: Warn) -> PackedFile | None:
    """None for a file of our own games, or one that is missing."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        head = file.read(PIECE * record_size(False))
    if has_magic(head):
        return None
    for is_hcpe in (False, True):
        if 2 * count_records(head, is_hcpe) > len(head) // record_size(is_hcpe):
            return PackedFile(path, is_hcpe, head, warn)
    raise DataError(f"{path} is not a file of Kodachi's games, nor of PSV or hcpe positions")
