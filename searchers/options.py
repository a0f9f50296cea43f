"""The kinds of option that the engine and its searchers declare."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any


def _is_word(text: object) -> bool:
    """GUIs split lines at blanks and disagree on encodings, so names are ASCII without blanks."""
    return isinstance(text, str) and re.fullmatch(r"[!-~]+", text) is not None


class Option:
    """A setting with a name and a default. `about` is its line in a manual."""

    def __init__(self, name: str, default: Any, *, about: str = "") -> None:
        if not _is_word(name):
            raise ValueError(f"an option's name is one ASCII word, not {name!r}")
        self.name = name
        self.about = about
        self.default = self.parse(str(default))

    def parse(self, text: str) -> Any:
        """The value that `text` stands for. Raises ValueError when there is none."""
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) | {"about": ""} == vars(other) | {"about": ""}


class Check(Option):
    """On or off."""

    def __init__(self, name: str, default: bool, *, about: str = "") -> None:
        super().__init__(name, default, about=about)

    def parse(self, text: str) -> bool:
        # XBoard's adapter sends 1 and 0.
        if text.lower() not in ("true", "false", "1", "0"):
            raise ValueError(f"{self.name} is true or false, not '{text}'")
        return text.lower() in ("true", "1")


class Spin(Option):
    """A whole number within bounds."""

    def __init__(self, name: str, default: int, minimum: int, maximum: int, *, about: str = "") -> None:
        self.minimum = int(minimum)
        self.maximum = int(maximum)
        super().__init__(name, default, about=about)

    def parse(self, text: str) -> int:
        if not re.fullmatch(r"[-+]?[0-9]{1,20}", text) or not self.minimum <= int(text) <= self.maximum:
            raise ValueError(f"{self.name} is a whole number from {self.minimum} to {self.maximum}, not '{text}'")
        return int(text)


class Combo(Option):
    """One word from a list."""

    def __init__(self, name: str, default: str, choices: Sequence[str], *, about: str = "") -> None:
        self.choices = tuple(choices)
        if not all(map(_is_word, self.choices)):
            raise ValueError(f"each choice of {name} is one ASCII word")
        super().__init__(name, default, about=about)

    def parse(self, text: str) -> str:
        for choice in self.choices:
            if choice.lower() == text.lower():
                return choice
        raise ValueError(f"{self.name} is one of {', '.join(self.choices)}, not '{text}'")


class String(Option):
    """Any text."""

    def __init__(self, name: str, default: str = "", *, about: str = "") -> None:
        super().__init__(name, default, about=about)

    def parse(self, text: str) -> str:
        return "" if text == "<empty>" else text


class Filename(String):
    """Text for which a GUI offers a file picker."""
