"""A finished game: its opening, its moves and its result."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from cython_ext import Color


class Termination(Enum):
    """How a game ends when the rules have not ended it. For those, see `cython_ext.Ending`."""

    RESIGNATION = "resignation"
    ADJUDICATION = "adjudication"
    TIME = "out of time"
    ILLEGAL_MOVE = "illegal move"
    CRASH = "crash"


_FORFEITS = (Termination.TIME.value, Termination.ILLEGAL_MOVE.value, Termination.CRASH.value)


class Result(NamedTuple):
    """`points` are Black's. `ending` is the value of an Ending or a Termination, and `detail` explains a forfeit."""

    points: float
    ending: str
    detail: str = ""

    @classmethod
    def loss(cls, loser: Color, termination: Termination, detail: str = "") -> Result:
        return cls(0.0 if loser == Color.BLACK else 1.0, termination.value, detail)

    @property
    def is_forfeit(self) -> bool:
        return self.ending in _FORFEITS

    def points_for(self, side: Color) -> float:
        return self.points if side == Color.BLACK else 1 - self.points


class Ply(NamedTuple):
    """`move` is in USI notation. `score` is the player's own, from its side."""

    move: str
    milliseconds: int = 0
    score: int | None = None


class GameRecord(NamedTuple):
    """`opening` is as in USI's `position`, and `plies` follow it."""

    opening: str
    plies: list[Ply]
    result: Result
