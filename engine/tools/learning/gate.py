"""The test that a candidate network must pass: `match`'s SPRT, on game pairs."""

from __future__ import annotations

from dataclasses import dataclass, field

from engine.tools.learning.records import Game
from engine.tools.match.ratings import Sprt
from searchers.score import Score

SPRT = Sprt(0, 15)
NODES = 600
MAX_GAMES = 8000


@dataclass
class Tally:
    """The candidate's results. `pairs` counts the game pairs in which it took 0, 0.5, 1, 1.5 and 2 points."""

    wins: int = 0
    losses: int = 0
    draws: int = 0
    pairs: list[int] = field(default_factory=lambda: [0] * 5)

    def add(self, as_black: Game, as_white: Game) -> None:
        results = [as_black.result, -as_white.result]
        self.wins += results.count(1)
        self.losses += results.count(-1)
        self.draws += results.count(0)
        self.pairs[2 + sum(results)] += 1

    @property
    def games(self) -> int:
        return self.wins + self.losses + self.draws

    @property
    def score(self) -> Score:
        return Score(self.wins, self.losses, self.draws)

    @property
    def llr(self) -> float:
        return SPRT.llr_of_pairs({halves / 4: count for halves, count in enumerate(self.pairs)})

    def has_passed(self, max_games: int = MAX_GAMES) -> bool | None:
        """None while the test goes on. One that is still open after `max_games` has failed."""
        verdict = SPRT.verdict(self.llr)
        return verdict == "H1" if verdict or self.games >= max_games else None
