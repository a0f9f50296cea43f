"""From a search's scores to those that a player sees, whose winning chance is 1 / (1 + exp(-score / 600))."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from cython_ext import Color, Evaluation
from cython_ext.nnue.network import Network
from engine.core.lines import DECISIVE
from engine.core.options import Settings
from searchers import Line

SHOWN_PER_LOG_ODDS = 600
# Fitted to the results of games at 100 ms a move; see docs/strength.md.
_NETWORK_SCORE_PER_LOG_ODDS = 333
NETWORK_FACTOR = SHOWN_PER_LOG_ODDS / _NETWORK_SCORE_PER_LOG_ODDS
# Short of the scores that are only codes.
_MOST_FOR_A_DRAW = 26_000


class ScoreScale(NamedTuple):
    """The default leaves scores as they are."""

    factor: float = 1
    shown_draw: int = 0

    @classmethod
    def of(cls, evaluation: Evaluation | None, settings: Settings, side: Color) -> ScoreScale:
        """`evaluation` is the one that gives the scores, if any does. Only our networks have been fitted."""
        is_fitted = isinstance(evaluation, Network)
        draw = max(-_MOST_FOR_A_DRAW, min(settings["DrawValueWhite" if side else "DrawValueBlack"], _MOST_FOR_A_DRAW))
        return cls(NETWORK_FACTOR if is_fitted else 1, draw)

    @property
    def draw_score(self) -> int:
        """For the search."""
        return self.shown_draw if abs(self.shown_draw) >= DECISIVE else round(self.shown_draw / self.factor)

    def shown(self, score: int) -> int:
        """The order of scores is kept, and so are mates and `DECISIVE`."""
        if score == self.draw_score:
            return self.shown_draw
        if abs(score) >= DECISIVE:
            return score
        return max(-DECISIVE, min(round(score * self.factor), DECISIVE))

    def is_hopeless(self, line: Line, settings: Settings) -> bool:
        """Does `ResignValue` give the game up?"""
        return self.shown(line.score) <= -max(1, int(settings["ResignValue"])) and line.bound != "lower"

    def shown_lines(self, lines: Iterable[Line]) -> tuple[Line, ...]:
        return tuple(line._replace(score=self.shown(line.score)) for line in lines)
