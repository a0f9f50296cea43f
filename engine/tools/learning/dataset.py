"""Files of games or of packed positions as a stream of batches. Only a list of chunks of each file stays in memory."""

from __future__ import annotations

import heapq
import random
import struct
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from cython_ext import Position
from cython_ext.nnue.network import FEATURE_COUNT
from cython_ext.notation import move_text
from engine.tools.learning._batches import MAX_FEATURES, MAX_PLIES, ShuffleBuffer, transpose
from engine.tools.learning.packed_files import PIECE, PackedFile, as_packed_file
from engine.tools.learning.records import DataError, Record, Warn, read_records, records_between

_CHUNK_BYTES = 1 << 16
_BUFFER_SIZE = 1 << 18
_HELD_OUT_ONE_IN = 64
_SAMPLE_GAMES = 20
# Positions of one game are alike. Each sweep over the files takes a few of them, which spreads them over the pass.
_SWEEPS = 5


class Batch(NamedTuple):
    """A sparse matrix and its transpose. Rows 2n and 2n + 1 hold the features of position n's mover and opponent."""

    features: npt.NDArray[np.int32]
    offsets: npt.NDArray[np.int32]
    rows: npt.NDArray[np.int32]
    row_offsets: npt.NDArray[np.int32]
    chances: npt.NDArray[np.float32]
    results: npt.NDArray[np.float32]


class _Chunk(NamedTuple):
    path: Path
    start: int
    end: int


@lru_cache(maxsize=64)
def start_of(sfen: str) -> Position:
    return Position(sfen) if sfen else Position()


def _is_held_out(record: Record) -> bool:
    """Positions of one game are alike, so whole games are held out, and the same ones in every run."""
    return record.checksum % _HELD_OUT_ONE_IN == 0


def _draw(buffer: ShuffleBuffer, size: int) -> Batch:
    features, offsets = np.empty(2 * MAX_FEATURES * size, np.int32), np.empty(2 * size + 1, np.int32)
    chances, results = np.empty(size, np.float32), np.empty(size, np.float32)
    buffer.take(features, offsets, chances, results)
    features = features[: offsets[-1]]
    rows, row_offsets = np.empty_like(features), np.empty(FEATURE_COUNT + 1, np.int32)
    transpose(features, offsets, rows, row_offsets)
    return Batch(features, offsets, rows, row_offsets, chances, results)


class Dataset:
    def __init__(self, paths: Sequence[Path], warn: Warn, *, takes_packed: bool = False) -> None:
        self.games = self.positions = self.checksum = 0
        self._chunks: list[_Chunk] = []
        self._packed: list[PackedFile] = []
        for path in paths:
            if takes_packed and (packed := as_packed_file(path, warn)):
                self._packed.append(packed)
                self.positions += packed.positions
                self.checksum += packed.checksum
                continue
            start = end = 0
            for record in read_records(path, warn):
                self.games += 1
                self.checksum += record.checksum
                self.positions += record.game.length
                start, end = start or record.start, record.end
                if end - start >= _CHUNK_BYTES:
                    self._chunks.append(_Chunk(path, start, end))
                    start = 0
            if start:
                self._chunks.append(_Chunk(path, start, end))

    def records(self, held_out: bool, seed: int) -> Iterator[tuple[Path, Record, float]]:
        """In a shuffled order, each with the share of the data that came before it."""
        chunks = random.Random(seed).sample(self._chunks, len(self._chunks))
        for done, (path, start, end) in enumerate(chunks):
            with path.open("rb") as file:
                for record in records_between(file, start, end):
                    if _is_held_out(record) == held_out:
                        yield path, record, done / len(chunks)

    def sample_positions(self) -> list[Position]:
        positions = [position for packed in self._packed[:_SAMPLE_GAMES] for position in packed.first_positions()]
        for _, record, _ in islice(self.records(held_out=False, seed=0), _SAMPLE_GAMES):
            position = start_of(record.game.sfen).copy()
            for move, _ in struct.iter_unpack("<Hh", record.game.plies):
                position.push(move_text(move))
                positions.append(Position(position.sfen()))
        return positions

    def batches(self, size: int, *, held_out: bool, seed: int, td_lambda: float = 0) -> Iterator[tuple[Batch, float]]:
        """One pass over the quiet positions, each batch with the share of the pass that is done."""
        waiting = max(_BUFFER_SIZE, size)
        buffer, added, drawn = ShuffleBuffer(waiting + MAX_PLIES + PIECE * len(self._packed), seed, td_lambda), 0, 0
        for sweep in range(_SWEEPS):
            for count, share in self._sweep(buffer, held_out, _SWEEPS * seed + sweep, sweep):
                added += count
                while len(buffer) >= waiting:
                    yield _draw(buffer, size), (sweep + share) / _SWEEPS * drawn / added
                    drawn += size
        while len(buffer):
            yield _draw(buffer, min(size, len(buffer))), drawn / added
            drawn += size

    def _sweep(self, buffer: ShuffleBuffer, held_out: bool, seed: int, sweep: int) -> Iterator[tuple[int, float]]:
        """Each step adds some positions to the buffer. The files take turns, each at its own pace."""
        sources = [packed.sweep(buffer, held_out, seed, sweep, _SWEEPS) for packed in self._packed]
        return heapq.merge(self._sweep_games(buffer, held_out, seed, sweep), *sources, key=lambda step: step[1])

    def _sweep_games(self, buffer: ShuffleBuffer, held_out: bool, seed: int, sweep: int) -> Iterator[tuple[int, float]]:
        for path, record, share in self.records(held_out, seed):
            sfen, plies, result = record.game
            try:
                count = buffer.add_game(start_of(sfen), plies, result, (record.checksum + sweep) % _SWEEPS, _SWEEPS)
            except ValueError as error:
                raise DataError(f"{path} is corrupt at byte {record.start}: {error}") from error
            yield count, share
