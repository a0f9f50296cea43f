"""The arguments of `setoption`, `position` and `go`."""

from __future__ import annotations

import contextlib
import re
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from cython_ext import Position
from engine.core.limits import CLOCKS, LARGEST_LIMIT, GoLimits
from engine.records.positions import CLOSING_WORDS, parse_position

_NUMBER_WORDS = frozenset({*CLOCKS, "movetime", "movestogo", "depth", "nodes", "perft"})
_GO_WORDS = _NUMBER_WORDS | {"ponder", "infinite", "mate", "searchmoves"}


class Go(NamedTuple):
    """A `go` line. `fault` is the first thing that was wrong with it; the rest of the line still counts."""

    words: frozenset[str]
    numbers: Mapping[str, int]
    searchmoves: tuple[str, ...]
    fault: str | None

    @property
    def numeric_limits(self) -> dict[str, int]:
        return {word: number for word, number in self.numbers.items() if word in GoLimits._fields}

    @property
    def limits(self) -> GoLimits:
        plain = GoLimits(searchmoves=self.searchmoves, ponder="ponder" in self.words, infinite="infinite" in self.words)
        return plain._replace(**self.numeric_limits)  # type: ignore[arg-type]


class PositionParser:
    """A GUI sends the whole game at every move. Playing only the new moves keeps a long game cheap."""

    def __init__(self) -> None:
        self._text, self._position = "", Position()

    def parse(self, text: str) -> Position:
        position = None
        if " moves " in self._text and text.startswith(f"{self._text} "):
            with contextlib.suppress(ValueError):
                position = _after(self._position, text[len(self._text) :].split())
        self._position = position or parse_position(text)
        # A closing word is no move, and nothing may follow it.
        self._text = "" if text.endswith(CLOSING_WORDS) else text
        return self._position


def _after(position: Position, moves: list[str]) -> Position:
    position = position.copy()
    for move in moves:
        position.push(move)
    return position


def parse_setoption(text: str) -> tuple[str, str]:
    """The name and the value, which is the rest of the line because paths hold blanks."""
    match = re.fullmatch(r"name\s+(\S+)(?:\s+value(?:\s+(.*))?)?", text, re.DOTALL)
    if not match:
        raise ValueError("the form is: setoption name NAME value VALUE")
    return match[1], match[2] or ""


def parse_go(text: str) -> Go:
    rest = deque(text.split())
    words = frozenset(rest) & _GO_WORDS
    numbers: dict[str, int] = {}
    searchmoves: list[str] = []
    fault = None
    while rest:
        word = rest.popleft()
        values = []
        while word in _GO_WORDS and rest and rest[0] not in _GO_WORDS:
            values.append(rest.popleft())
        if word == "searchmoves":
            searchmoves += values
        elif word in _NUMBER_WORDS or (word == "mate" and values[:1] not in ([], ["infinite"])):
            try:
                numbers[word] = _parse_number(word, values[0] if values else "")
            except ValueError as error:
                fault = fault or str(error)
    return Go(words, numbers, tuple(searchmoves), fault)


def _parse_number(word: str, text: str) -> int:
    # ShogiHome sends negative clocks, and Lishogi-Bot has sent fractions of a millisecond.
    is_time = word in CLOCKS or word == "movetime"
    if not re.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?" if is_time else r"[-+]?[0-9]+", text):
        raise ValueError(f"{word} needs a {'' if is_time else 'whole '}number, not '{text}'")
    number = int(max(-LARGEST_LIMIT, min(float(text), LARGEST_LIMIT)))
    if number < 0 and word not in CLOCKS:
        raise ValueError(f"{word} cannot be negative")
    return number
