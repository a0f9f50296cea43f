"""How a searcher on one rank of a cluster exchanges messages with the searchers on the other ranks."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from cython_ext import Move
from searchers.contract import Searcher
from searchers.thread import SearchThread

MAX_MESSAGE_BYTES = 1 << 20
_POLL_SECONDS = 0.003


class Communicator(Protocol):
    """Carries the messages of one search, and of no other. No call blocks, and one thread calls at a time."""

    rank: int
    ranks: int

    def send(self, messages: Iterable[tuple[int, bytes | bytearray]], /) -> None:
        """Each message to its rank."""

    def receive(self, most: int, /) -> list[bytes]:
        """Those that have arrived. A rank that stops polling is taken to have stalled."""


class NullCommunicator:
    """For a single rank."""

    rank, ranks = 0, 1

    def send(self, messages: Iterable[tuple[int, bytes | bytearray]]) -> None:
        pass

    def receive(self, most: int) -> list[bytes]:
        return []


class Distributed(Searcher):
    """A searcher that can use `Ranks`."""

    def think_as_rank(self, main: SearchThread, communicator: Communicator) -> Move:
        """Called in place of `think` on every rank. Rank 0 keeps the clock, and its move is played."""
        raise NotImplementedError


@contextlib.contextmanager
def polling(exchange: Callable[[], object]) -> Iterator[None]:
    """Calls `exchange` on another thread every few milliseconds, so that the search itself need not poll."""
    over = threading.Event()

    def poll() -> None:
        while not over.wait(_POLL_SECONDS):
            exchange()

    thread = threading.Thread(target=poll, name="communicator", daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
