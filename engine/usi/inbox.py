"""What the USI loop sleeps on."""

from __future__ import annotations

import contextlib
import threading
from collections import deque
from typing import Generic, TypeVar

from engine.core.task import now

_Item = TypeVar("_Item")
_LONGEST_SLEEP_SECONDS = 3600


class Inbox(Generic[_Item]):
    """A queue with one reader, whom any thread can also wake without a message.

    Neither standard queue will do. `SimpleQueue.get` can sleep for good when a short timeout runs out at the wrong
    instant, and a thread that is abandoned inside `Queue.put` can take the queue's lock with it.
    """

    def __init__(self) -> None:
        self._items: deque[_Item] = deque()
        self._bell = threading.Lock()  # unlocked means rung

    def put(self, item: _Item) -> None:
        self._items.append(item)
        self.wake()

    def wake(self) -> None:
        with contextlib.suppress(RuntimeError):
            self._bell.release()

    def get(self, until: float) -> _Item | None:
        """The next item; or None at that moment, or earlier when woken."""
        if not self._items:
            self._bell.acquire(timeout=max(0.0, min(until - now(), _LONGEST_SLEEP_SECONDS)))
        return self._items.popleft() if self._items else None
