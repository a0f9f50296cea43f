"""Files of games as a stream of batches. Only a list of stretches of each file stays in memory."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from cython_ext import Position
from cython_ext.nnue.network import INPUTS, OURS
from engine.tools.learning._batches import MOST_INPUTS, MOST_PLIES, Pool, transpose
from engine.tools.learning.records import DataError, Record, Warn, read_records, records_between

_STRETCH_BYTES = 1 << 16
_POOL_SIZE = 1 << 19
_HELD_OUT_ONE_IN = 64
# Positions of one game are alike. Each sweep over the files takes a few of them, which spreads them over the pass.
_SWEEPS = 5


class Batch(NamedTuple):
    """A sparse matrix of views by inputs, both ways round. Views 2n and 2n + 1 are position n's mover and opponent."""

    inputs: npt.NDArray[np.int32]
    offsets: npt.NDArray[np.int32]
    views: npt.NDArray[np.int32]
    view_offsets: npt.NDArray[np.int32]
    chances: npt.NDArray[np.float32]
    results: npt.NDArray[np.float32]


class _Stretch(NamedTuple):
    path: Path
    start: int
    end: int


@lru_cache(maxsize=64)
def start_of(sfen: str) -> Position:
    return Position(sfen) if sfen else Position()


def _is_held_out(record: Record) -> bool:
    """Positions of one game are alike, so whole games are held out, and the same ones in every run."""
    return record.checksum % _HELD_OUT_ONE_IN == 0


def _draw(pool: Pool, size: int) -> Batch:
    inputs, offsets = np.empty(2 * MOST_INPUTS * size, np.int32), np.empty(2 * size + 1, np.int32)
    chances, results = np.empty(size, np.float32), np.empty(size, np.float32)
    pool.take(inputs, offsets, chances, results)
    inputs = inputs[: offsets[-1]]
    views, view_offsets = np.empty_like(inputs), np.empty(INPUTS[OURS] + 1, np.int32)
    transpose(inputs, offsets, views, view_offsets)
    return Batch(inputs, offsets, views, view_offsets, chances, results)


class Dataset:
    def __init__(self, paths: Sequence[Path], warn: Warn) -> None:
        self.games = self.positions = self.checksum = 0
        self._stretches: list[_Stretch] = []
        for path in paths:
            start = end = 0
            for record in read_records(path, warn):
                self.games += 1
                self.checksum += record.checksum
                self.positions += record.game.length
                start, end = start or record.start, record.end
                if end - start >= _STRETCH_BYTES:
                    self._stretches.append(_Stretch(path, start, end))
                    start = 0
            if start:
                self._stretches.append(_Stretch(path, start, end))

    def records(self, held_out: bool, seed: int) -> Iterator[tuple[Path, Record, float]]:
        """In a shuffled order, each with the share of the data that came before it."""
        stretches = random.Random(seed).sample(self._stretches, len(self._stretches))
        for done, (path, start, end) in enumerate(stretches):
            with path.open("rb") as file:
                for record in records_between(file, start, end):
                    if _is_held_out(record) == held_out:
                        yield path, record, done / len(stretches)

    def batches(self, size: int, *, held_out: bool, seed: int, hindsight: float = 0) -> Iterator[tuple[Batch, float]]:
        """One pass over the instructive positions, each batch with the share of the pass that is done."""
        waiting = max(_POOL_SIZE, size)
        pool, added, drawn = Pool(waiting + MOST_PLIES, seed, hindsight), 0, 0
        for sweep in range(_SWEEPS):
            for path, record, share in self.records(held_out, _SWEEPS * seed + sweep):
                sfen, plies, result = record.game
                try:
                    added += pool.add_game(start_of(sfen), plies, result, (record.checksum + sweep) % _SWEEPS, _SWEEPS)
                except ValueError as error:
                    raise DataError(f"{path} is corrupt at byte {record.start}: {error}") from error
                while len(pool) >= waiting:
                    yield _draw(pool, size), (sweep + share) / _SWEEPS * drawn / added
                    drawn += size
        while len(pool):
            yield _draw(pool, min(size, len(pool))), drawn / added
            drawn += size
