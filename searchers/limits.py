"""What a search may spend, and what it finds."""

from __future__ import annotations

from typing import Literal, NamedTuple

from cython_ext import Move

MATE = 32000
"""The score of giving mate now. Mate in n plies scores `MATE - n`, and being mated in n plies `n - MATE`."""

_LONGEST_MATE = 2100


class Limits(NamedTuple):
    """None is no limit. Times are in milliseconds.

    A search always stops at `maximum_ms`. On a clock, `optimum_ms` is what an average move should take;
    without it, all of `maximum_ms` is there to be spent. `seed` is for searchers that make random choices.
    `draw_score` is what a draw is worth to the side to move at the root.
    """

    depth: int | None = None
    nodes: int | None = None
    optimum_ms: float | None = None
    maximum_ms: float | None = None
    multipv: int = 1
    seed: int = 0
    draw_score: int = 0


class Line(NamedTuple):
    """A line of play, scored for the side to move, with a pawn at 100."""

    pv: tuple[Move, ...]
    score: int
    depth: int = 1
    seldepth: int = 0
    bound: Literal["upper", "lower", "exact"] = "exact"

    @property
    def mate(self) -> int | None:
        """Plies to mate, negative when it is the side to move that is mated."""
        if abs(self.score) < MATE - _LONGEST_MATE:
            return None
        plies = max(1, MATE - abs(self.score))
        return plies if self.score > 0 else -plies
