"""The book that the options name: loading it, and probing it for a move."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cython_ext import Move
from engine.book.choice import choose
from engine.book.files import Book, open_book
from engine.book.syntax import BookError
from engine.system.paths import beside_launcher
from searchers import Line


def book_path(settings: Mapping[str, Any]) -> Path | None:
    """None if the options turn the book off."""
    name = settings["BookFile"]
    if not settings["USI_OwnBook"] or name.lower() in ("", "no_book"):
        return None
    return beside_launcher(os.path.join(settings["BookDir"], os.path.expanduser(name)))


class BookMoveSelector:
    """Its methods wait for the disk, and are for one thread at a time. A bad book is reported, then left unused."""

    def __init__(self, on_error: Callable[[str], object], on_warning: Callable[[str], object]) -> None:
        self.path: Path | None = None
        self._on_error = on_error
        self._on_warning = on_warning
        self._book: Book | None = None
        self._version: tuple[int, int] | None = None

    @property
    def is_loaded(self) -> bool:
        return self._book is not None

    def load(self, path: Path | None) -> None:
        """For `isready`. A book that has failed, or has changed on disk, is opened again. None unloads it."""
        loaded = self._book if path == self.path else None
        self._book, self.path = None, path
        if path:
            with self._reporting_errors():
                # YaneuraOu's list has only names in .db, and each stands for its .ybb too.
                if path.suffix == ".db" and not path.exists() and path.with_suffix(".ybb").exists():
                    path = path.with_suffix(".ybb")
                status = path.stat()
                version = (status.st_size, status.st_mtime_ns)
                self._book = loaded if loaded and version == self._version else self._open(path)
                self._version = version

    def probe(self, path: Path, sfen: str, root_moves: Sequence[Move], settings: Mapping[str, Any]) -> list[Line]:
        """The line to play, then the book's other moves. Out of book there are none."""
        if path != self.path:
            self.load(path)
        if self._book:
            with self._reporting_errors():
                return choose(self._book, sfen, root_moves, settings)
        return []

    def _open(self, path: Path) -> Book:
        return open_book(
            path,
            on_error=lambda cause: self._on_error(f"book {path} {cause}"),
            on_warning=lambda cause: self._on_warning(f"book {path} {cause}"),
        )

    @contextlib.contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except (BookError, OSError, ValueError) as error:
            self._book = None
            cause = error if isinstance(error, BookError) else f"cannot be read: {getattr(error, 'strerror', error)}"
            self._on_error(f"book {self.path} {cause}; playing without it")
