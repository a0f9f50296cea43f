"""Who meets whom, and in what order."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

Pairing = tuple[int, int]


class ScheduledGame(NamedTuple):
    """The players, by their index in the match. Each round is one opening, which they play with both colours."""

    round: int
    black: int
    white: int


def pairings(players: int, ladder: bool) -> list[Pairing]:
    return list(pairwise(range(players)) if ladder else combinations(range(players), 2))


def schedule(pairs: Sequence[Pairing], rounds: int) -> list[ScheduledGame]:
    """Round by round, so that a match that is cut short is still even."""
    return [ScheduledGame(number, *sides) for number in range(rounds) for pair in pairs for sides in (pair, pair[::-1])]
