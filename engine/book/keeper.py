"""The engine's book, kept in step with the options. Its own thread reads it, so a slow disk holds up no command."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from cython_ext import Move, Position
from engine.book.choice import choose
from engine.book.files import Book, open_book
from engine.book.syntax import BookError
from engine.core.options import Settings
from engine.core.task import NEVER, Steps
from engine.core.threads import Job, JobThread
from engine.system.paths import beside_launcher
from engine.usi.writer import Writer
from searchers import Line


class BookKeeper:
    def __init__(self, writer: Writer, wake: Callable[[], object]) -> None:
        self._writer = writer
        self._wake = wake
        self._thread: JobThread | None = None
        self._job: Job | None = None
        # Only the book's thread changes these.
        self._book: Book | None = None
        self._path: Path | None = None
        self._version: tuple[int, int] | None = None

    def set_up(self, settings: Settings) -> Steps:
        """For `isready`. A book that has failed, or has changed on disk, is opened again."""
        if (path := _path_of(settings)) or self._path:
            yield from self._run(path, partial(self._refresh, path))

    def consult(self, settings: Settings, position: Position, root_moves: Sequence[Move], lines: list[Line]) -> Steps:
        """Adds the book's choice to `lines`. The caller may stop waiting at any step."""
        path = _path_of(settings)
        # A disk that has not answered since the last move is not waited for again.
        if not path or (self._job and not self._job.done):
            return
        sfen = position.sfen()
        found: list[Line] = []

        def look_up() -> None:
            if path != self._path:
                self._refresh(path)
            if self._book:
                found.extend(choose(self._book, sfen, root_moves, settings))

        yield from self._run(path, look_up)
        lines += found

    def _run(self, path: Path | None, call: Callable[[], object]) -> Steps:
        self._thread = self._thread or JobThread("book", self._wake)
        job = self._job = self._thread.submit(partial(self._guarded, path, call))
        while not job.done:
            yield NEVER
        if job.failure:
            self._writer.error(f"book {path} failed: {job.failure}")

    def _guarded(self, path: Path | None, call: Callable[[], object]) -> None:
        try:
            call()
        except (BookError, OSError, ValueError) as error:
            self._book = None
            cause = error if isinstance(error, BookError) else f"cannot be read: {getattr(error, 'strerror', error)}"
            self._writer.error(f"book {path} {cause}; playing without it")

    def _refresh(self, path: Path | None) -> None:
        kept = self._book if path == self._path else None
        self._book, self._path = None, path
        if path:
            status = path.stat()
            version = (status.st_size, status.st_mtime_ns)
            self._book = kept if kept and version == self._version else self._open(path)
            self._version = version

    def _open(self, path: Path) -> Book:
        return open_book(
            path,
            complain=lambda cause: self._writer.error(f"book {path} {cause}"),
            warn=lambda cause: self._writer.send(f"info string warning: book {path} {cause}"),
        )


def _path_of(settings: Settings) -> Path | None:
    name = settings["BookFile"]
    return beside_launcher(name) if settings["USI_OwnBook"] and name.lower() not in ("", "no_book") else None
