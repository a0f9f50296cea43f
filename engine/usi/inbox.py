"""What the USI loop sleeps on."""

from __future__ import annotations

from collections import deque
from typing import Generic, TypeVar

from engine.core.jobs import Wakeup

_Item = TypeVar("_Item")


class Inbox(Generic[_Item]):
    """A queue with one reader, whom any thread can also wake without a message.

    `SimpleQueue.get` will not do: it can sleep for good when a short timeout runs out at the wrong instant.
    """

    def __init__(self) -> None:
        self._items: deque[_Item] = deque()
        self._wakeup = Wakeup()

    def put(self, item: _Item) -> None:
        self._items.append(item)
        self.wake()

    def wake(self) -> None:
        self._wakeup.set()

    def get(self, until: float) -> _Item | None:
        """The next item; or None at that moment, or earlier when woken."""
        if not self._items:
            self._wakeup.wait(until)
        return self._items.popleft() if self._items else None
