"""What is still wrong with the set-up. Some GUIs listen only from a `go` on, so each game's first repeats it."""

from __future__ import annotations

from engine.core.results import Message


class Reminders:
    """A fault is kept under the names of the options that could mend it, with blanks between."""

    def __init__(self) -> None:
        self._faults: dict[str, Message] = {}
        self._due = True

    def add(self, options: str, message: Message) -> None:
        """From any thread."""
        self._faults[options.lower()] = message

    def drop(self, option: str) -> None:
        for options in list(self._faults):
            if option.lower() in options.split():
                self._faults.pop(options, None)

    def new_game(self) -> None:
        self._due = True

    def take(self) -> list[Message] | None:
        """None unless this is a game's first search."""
        due, self._due = self._due, False
        return list(self._faults.values()) if due else None
