# TEMPORARY: goes once engine/core calls BookMoveSelector itself.
"""The engine's book, kept in step with the options. Its own thread reads it, so a slow disk holds up no command."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from cython_ext import Move, Position
from engine.book.selector import BookMoveSelector, book_path
from engine.core.options import Settings
from engine.core.task import NEVER, Steps
from engine.core.threads import Job, JobThread
from engine.usi.writer import Writer
from searchers import Line


class BookKeeper:
    def __init__(self, writer: Writer, wake: Callable[[], object]) -> None:
        self._writer = writer
        self._wake = wake
        self._thread: JobThread | None = None
        self._job: Job | None = None
        self._selector = BookMoveSelector(writer.error, lambda text: writer.send(f"info string warning: {text}"))

    def set_up(self, settings: Settings) -> Steps:
        """For `isready`. A book that has failed, or has changed on disk, is opened again."""
        if (path := book_path(settings)) or self._selector.path:
            yield from self._run(path, partial(self._selector.load, path))

    def consult(self, settings: Settings, position: Position, root_moves: Sequence[Move], lines: list[Line]) -> Steps:
        """Adds the book's choice to `lines`. The caller may stop waiting at any step."""
        path = book_path(settings)
        # A disk that has not answered since the last move is not waited for again.
        if not path or (self._job and not self._job.done):
            return
        sfen = position.sfen()
        found: list[Line] = []

        def look_up() -> None:
            found.extend(self._selector.probe(path, sfen, root_moves, settings))

        yield from self._run(path, look_up)
        lines += found

    def _run(self, path: Path | None, call: Callable[[], object]) -> Steps:
        self._thread = self._thread or JobThread("book", self._wake)
        job = self._job = self._thread.submit(call)
        while not job.done:
            yield NEVER
        if job.failure:
            self._writer.error(f"book {path} failed: {job.failure}")
