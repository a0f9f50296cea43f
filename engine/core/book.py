"""The engine's book. Its own thread reads it, so a slow disk holds up no command."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from cython_ext import Move, Position
from engine.book import BookMoveSelector, book_path
from engine.core.jobs import JobThread
from engine.core.options import Settings
from engine.core.results import Message, Notify
from engine.core.task import Wait
from searchers import Line


class BookReader:
    def __init__(self, notify: Notify, wake: Callable[[], object]) -> None:
        self._notify = notify
        self._wake = wake
        self._thread: JobThread | None = None
        self._selector = BookMoveSelector(
            on_error=lambda text: notify(Message("error", text)),
            on_warning=lambda text: notify(Message("warning", text)),
        )

    @property
    def path(self) -> Path | None:
        """Of the book that is in use."""
        return self._selector.path if self._selector.is_loaded else None

    def set_up(self, settings: Settings, wait: Wait) -> None:
        if (path := book_path(settings)) or self._selector.path:
            self._run(path, partial(self._selector.load, path), wait)

    def probe(self, settings: Settings, position: Position, root_moves: Sequence[Move], wait: Wait) -> tuple[Line, ...]:
        """The line to play, then the book's others. There are none if `wait` gives up."""
        path = book_path(settings)
        # A disk that has not answered since the last move is not waited for again.
        if not path or (self._thread and self._thread.busy):
            return ()
        sfen = position.sfen()
        found: list[Line] = []

        def look_up() -> None:
            found.extend(self._selector.probe(path, sfen, root_moves, settings))

        return tuple(found) if self._run(path, look_up, wait) else ()

    def close(self) -> None:
        if self._thread:
            self._thread.submit(partial(self._selector.load, None))
            self._thread.close()

    def _run(self, path: Path | None, call: Callable[[], object], wait: Wait) -> bool:
        self._thread = self._thread or JobThread("book", self._wake)
        job = self._thread.submit(call)
        if (done := wait(job)) and job.failure:
            self._notify(Message("error", f"book {path} failed: {job.failure}"))
        return done
