"""A learner's folder. Every file in it is replaced atomically, and the log is written before what it announces."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

from cython_ext.nnue import files
from engine.system.locks import try_to_lock
from engine.tools.files import remove_drafts, write_atomically
from engine.tools.learn.log import GATE, OPEN, PROMOTED, Log, Run, Test, digest, read_log
from engine.tools.learning.records import DataError

FIRST_NODES = 120
"""Of a move in self-play, until the learner stalls. Early on, many shallow games teach more than a few deep ones."""


def shipped_log_path() -> Path:
    return files.SHIPPED.with_suffix(".jsonl")


def read_shipped_log() -> Log:
    return read_log(shipped_log_path()) if shipped_log_path().exists() else Log()


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.best = path / "best.knet"
        self.start = path / "start.knet"
        self.candidate = path / "candidate.knet"
        self.checkpoint = path / "training.checkpoint"
        self.log = path / "log.jsonl"
        self.plot = path / "elo.png"
        self.paused = path / "paused"

    def players(self, test: Test) -> tuple[Path, Path]:
        """Its candidate and its opponent."""
        return (self.candidate, self.best) if test.kind == GATE else (self.best, self.start)

    def require_learner(self) -> None:
        if not self.log.is_file():
            raise DataError(f"{self.path} is not a learner's folder: it has no {self.log.name}")

    @contextlib.contextmanager
    def opened(self, start_from: Path) -> Iterator[Log]:
        """Locks the folder, and makes it or finishes what a kill interrupted. The log's last run is this folder's."""
        if self.path.exists() and not self.path.is_dir():
            raise DataError(f"{self.path} is not a folder")
        self.path.mkdir(parents=True, exist_ok=True)
        with (self.path / "lock").open("ab") as lock:
            if not try_to_lock(lock):
                raise DataError(f"another learner is running in {self.path}")
            remove_drafts(self.path)
            self.paused.unlink(missing_ok=True)
            yield self._resume() if self.log.exists() else self._make(start_from)

    def _make(self, start_from: Path) -> Log:
        first = self.best if self.best.exists() else start_from
        files.read_weights(first)
        network = first.read_bytes()
        for path in (self.best, self.start):
            write_atomically(path, network)
        log = read_shipped_log() if network == files.SHIPPED.read_bytes() else Log()
        log.runs.append(Run(nodes=max([FIRST_NODES, *(run.nodes for run in log.runs)])))
        log.write(self.log)
        return log

    def _resume(self) -> Log:
        log = read_log(self.log)
        if not log.runs:
            raise DataError(f"{self.log} is damaged: it has no run")
        tests = log.runs[-1].tests
        if tests and tests[-1].kind == GATE:
            is_there = self.candidate.exists() and digest(self.candidate.read_bytes()) == tests[-1].candidate
            if tests[-1].verdict == PROMOTED and is_there:
                self.candidate.replace(self.best)
            elif tests[-1].verdict == OPEN and not is_there:
                tests.pop()
        for path in (self.best, self.start):
            files.read_weights(path)
        return log
