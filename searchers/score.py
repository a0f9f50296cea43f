"""Wins, losses and draws, and the Elo difference that they suggest."""

from __future__ import annotations

import math
from typing import NamedTuple

CONFIDENCE_95 = 1.96
"""Standard deviations to either side."""


class Score(NamedTuple):
    wins: int
    losses: int
    draws: int

    @property
    def share(self) -> float:
        return (self.wins + self.draws / 2) / sum(self)

    def elo(self, deviations: float = 0) -> float:
        """At that many standard deviations from the score, by Wilson's interval."""
        games, spread = sum(self), deviations**2 / sum(self)
        margin = deviations * math.sqrt(self.share * (1 - self.share) / games + spread / (4 * games))
        share = (self.share + spread / 2 + margin) / (1 + spread)
        return (
            400 * math.log10(share / (1 - share)) if 1e-9 < share < 1 - 1e-9 else math.copysign(math.inf, share - 0.5)
        )

    @property
    def interval(self) -> str:
        return f"{self.elo(-CONFIDENCE_95):+.0f} to {self.elo(CONFIDENCE_95):+.0f}"

    def __str__(self) -> str:
        return f"+{self.wins} -{self.losses} ={self.draws}, Elo {self.elo():+.0f} ({self.interval})"
