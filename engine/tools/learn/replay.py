"""The replay buffer: the newest games, on disk, within a size.

A file is written once, whole, and is named by its time, its nodes a move and its CRC-32. So names are unique across
machines, they sort by age, and damage shows. Files wait in `fresh` until they are trained on, and then move to `games`.
"""

from __future__ import annotations

import random
import re
import time
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from engine.tools.files import write_atomically
from engine.tools.learning.records import Game, Warn, file_of_games

BYTES_PER_POSITION = 4

_NAME = re.compile(r"\d{13}(?:-(?P<nodes>\d{1,9}))?-[0-9a-f]{8}\.kgames")
_FRESH, _TRAINED = "fresh", "games"


def _sizes(*folders: Path) -> dict[Path, int]:
    """Oldest first."""
    sizes = {}
    for path in sorted((path for folder in folders for path in folder.glob("*.kgames")), key=lambda path: path.name):
        try:
            if _NAME.fullmatch(path.name):
                sizes[path] = path.stat().st_size
        except FileNotFoundError:  # another learner has just moved it
            continue
    return sizes


def _first(paths: Iterable[Path], sizes: dict[Path, int], total: float) -> list[Path]:
    """Up to the one that brings their size to `total`."""
    taken = []
    for path in paths:
        if total <= 0:
            break
        taken.append(path)
        total -= sizes[path]
    return taken


def _at_random(sizes: dict[Path, int], total: float) -> list[Path]:
    return _first(random.sample(list(sizes), len(sizes)), sizes, total)


def is_quick(path: Path, nodes: int) -> bool:
    """Had its games under half of those nodes a move? A file whose name does not say counts as full."""
    name = _NAME.fullmatch(path.name)
    return bool(name and name["nodes"] and 2 * int(name["nodes"]) < nodes)


def _is_whole(path: Path, content: bytes) -> bool:
    return path.stem.endswith(f"{zlib.crc32(content):08x}")


class ReplayBuffer:
    def __init__(self, folder: Path, capacity: int, pool: Sequence[Path], on_error: Warn) -> None:
        """`capacity` is in bytes. `pool` lists the folders of other learners, whose games it copies."""
        self._fresh, self._trained = folder / _FRESH, folder / _TRAINED
        self._capacity, self._pool, self._on_error = capacity, pool, on_error
        self._refused: set[tuple[str, int]] = set()
        self.fresh_positions = 0
        for part in (self._fresh, self._trained):
            part.mkdir(exist_ok=True)
        self._checked(_sizes(self._fresh, self._trained))
        self.refresh()

    def add(self, games: Sequence[Game], nodes: int) -> None:
        if games:
            content = file_of_games(games)
            name = f"{time.time_ns() // 10**6:013}-{nodes}-{zlib.crc32(content):08x}.kgames"
            write_atomically(self._fresh / name, content)
            self.fresh_positions += len(content) // BYTES_PER_POSITION

    def refresh(self) -> None:
        """Copy the pool's new games, and delete the oldest. Not while a sample is being read."""
        self._copy_from_pool()
        sizes = _sizes(self._fresh, self._trained)
        for path in sizes.keys() - self._newest(sizes):
            path.unlink()
        self.fresh_positions = sum(_sizes(self._fresh).values()) // BYTES_PER_POSITION

    def sample(self, positions: int, reuse: float) -> tuple[list[Path], list[Path]]:
        """Fresh files that hold about that many positions, and `reuse` times as much of older ones, at random."""
        sizes = _sizes(self._fresh)
        fresh = _first(sizes, sizes, positions * BYTES_PER_POSITION)
        older = _at_random(_sizes(self._trained), reuse * sum(sizes[path] for path in fresh))
        return self._checked(fresh), self._checked(older)

    def trained(self, positions: int, least: int) -> list[Path]:
        """Files that hold about that many positions, at random; none if all of them hold fewer than `least`."""
        sizes = _sizes(self._trained)
        if sum(sizes.values()) < least * BYTES_PER_POSITION:
            return []
        return self._checked(_at_random(sizes, positions * BYTES_PER_POSITION))

    def full(self, positions: int, nodes: int) -> list[Path]:
        """The newest files of full games, up to about that many positions."""
        sizes = _sizes(self._fresh, self._trained)
        newest = (path for path in reversed(sizes) if not is_quick(path, nodes))
        return self._checked(_first(newest, sizes, positions * BYTES_PER_POSITION))

    def mark_trained(self, fresh: Iterable[Path]) -> None:
        for path in fresh:
            path.replace(self._trained / path.name)

    def _checked(self, paths: Iterable[Path]) -> list[Path]:
        whole = []
        for path in paths:
            if _is_whole(path, path.read_bytes()):
                whole.append(path)
            else:
                aside = path.replace(path.with_suffix(".damaged"))
                self._on_error(f"{path} is damaged; it is set aside as {aside.name}, and learning goes on")
        return whole

    def _newest(self, sizes: dict[Path, int]) -> list[Path]:
        return _first(sorted(sizes, key=lambda path: path.name, reverse=True), sizes, self._capacity)

    def _copy_from_pool(self) -> None:
        """What would be deleted at once is not copied, so no file is copied twice."""
        theirs = _sizes(*(folder / part for folder in self._pool for part in (_FRESH, _TRAINED)))
        ours = _sizes(self._fresh, self._trained) if theirs else {}
        sizes = theirs | ours
        by_name = {path.name: path for path in sizes if (path.name, sizes[path]) not in self._refused}
        our_names = {path.name for path in ours}
        for path in self._newest({path: sizes[path] for path in by_name.values()}):
            if path.name in our_names:
                continue
            try:
                content = path.read_bytes()
            except FileNotFoundError:
                continue
            if _is_whole(path, content):
                write_atomically(self._fresh / path.name, content)
            else:
                # One that is still being copied there has another size later.
                self._refused.add((path.name, sizes[path]))
                self._on_error(f"{path} is damaged or incomplete; learning goes on without it")
