"""What is still wrong with the set-up. Some GUIs listen only from a `go` on, so each game's first repeats it."""

from __future__ import annotations

from engine.core.results import Message


class Reminders:
    """A fault is kept under the name of the option that would mend it. Any thread may add one."""

    def __init__(self) -> None:
        self._faults: dict[str, Message] = {}
        self._due = True

    def add(self, option: str, message: Message) -> None:
        self._faults[option.lower()] = message

    def drop(self, option: str) -> None:
        self._faults.pop(option.lower(), None)

    def new_game(self) -> None:
        self._due = True

    def take(self) -> list[Message] | None:
        """None unless this is a game's first search."""
        due, self._due = self._due, False
        return list(self._faults.values()) if due else None
