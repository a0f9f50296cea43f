"""The arguments of `setoption`, `position` and `go`."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from cython_ext import Position
from cython_ext.position import MAX_GAME_PLIES

_CLOCK_WORDS = frozenset({"btime", "wtime", "binc", "winc", "byoyomi"})
_NUMBER_WORDS = _CLOCK_WORDS | {"movetime", "movestogo", "depth", "nodes", "perft"}
_GO_WORDS = _NUMBER_WORDS | {"ponder", "infinite", "mate", "searchmoves"}
_LARGEST_NUMBER = 10**15


class Go(NamedTuple):
    """A `go` line. `fault` is the first thing that was wrong with it; the rest of the line still counts."""

    words: frozenset[str]
    numbers: Mapping[str, int]
    searchmoves: tuple[str, ...]
    fault: str | None

    @property
    def has_clock(self) -> bool:
        return not _CLOCK_WORDS.isdisjoint(self.numbers)


def parse_setoption(text: str) -> tuple[str, str]:
    """The name and the value, which is the rest of the line because paths hold blanks."""
    match = re.fullmatch(r"name\s+(\S+)(?:\s+value(?:\s+(.*))?)?", text, re.DOTALL)
    if not match:
        raise ValueError("the form is: setoption name NAME value VALUE")
    return match[1], match[2] or ""


def parse_position(text: str) -> Position:
    words = text.split()
    split = words.index("moves") if "moves" in words else len(words)
    start, moves = words[:split], words[split + 1 :]
    if len(moves) > MAX_GAME_PLIES:
        raise ValueError(f"a game has at most {MAX_GAME_PLIES} plies, not {len(moves)}")
    if start == ["startpos"]:
        position = Position()
    elif start[:1] == ["sfen"]:
        position = Position(" ".join(start[1:]))
    else:
        raise ValueError("the form is: position startpos|sfen SFEN [moves MOVE...]")
    for ply, move in enumerate(moves, 1):
        try:
            position.push(move)
        except ValueError as error:
            raise ValueError(f"move {ply} of the list: {error}") from None
    return position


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
    is_time = word in _CLOCK_WORDS or word == "movetime"
    if not re.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?" if is_time else r"[-+]?[0-9]+", text):
        raise ValueError(f"{word} needs a {'' if is_time else 'whole '}number, not '{text}'")
    number = int(max(-_LARGEST_NUMBER, min(float(text), _LARGEST_NUMBER)))
    if number < 0 and word not in _CLOCK_WORDS:
        raise ValueError(f"{word} cannot be negative")
    return number
