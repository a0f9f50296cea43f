"""What a review says of a move, of a game and of a player."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from cython_ext import Color, Move
from engine.core.score_scale import SHOWN_PER_LOG_ODDS
from engine.records import Record
from searchers import Line

LOSSES = {"blunder": 0.25, "mistake": 0.15, "inaccuracy": 0.07}
"""The least winning chance that a move with each mark gives away, worst first."""
FAULTS = ("inaccuracy", "mistake", "blunder", "missed-mate")


def winning_chance(score: int) -> float:
    return (1 + math.tanh(score / SHOWN_PER_LOG_ODDS / 2)) / 2


def shifted(line: Line, plies: int) -> int:
    """Its score for the other side, one ply later or, with -1, one earlier."""
    return -line.score - (plies if line.score > 0 else -plies) * bool(line.mate)


class Verdict(NamedTuple):
    """Both lines start before the move, and are scored for the mover. `best` has no moves if it is a declaration."""

    played: Line
    best: Line
    misses_mate: bool = False
    threat: tuple[Move, ...] = ()
    """The mate that would follow if the opponent passed."""

    @property
    def move(self) -> Move:
        return self.played.pv[0]

    @property
    def reply(self) -> Line:
        """The rest of the played line, scored for the opponent."""
        return self.played._replace(pv=self.played.pv[1:], score=shifted(self.played, 1))

    @property
    def is_best(self) -> bool:
        return self.best.pv[:1] == self.played.pv[:1]

    @property
    def loss(self) -> float:
        return max(0.0, winning_chance(self.best.score) - winning_chance(self.played.score))

    @property
    def marks(self) -> list[str]:
        by_loss = [mark for mark, least in LOSSES.items() if self.loss >= least][:1]
        return by_loss + ["missed-mate"] * self.misses_mate + ["threat"] * bool(self.threat)

    @property
    def is_fault(self) -> bool:
        return any(mark in FAULTS for mark in self.marks)


class Review(NamedTuple):
    """`start` is the best line before the first move."""

    record: Record
    start: Line
    verdicts: list[Verdict]

    def mover(self, index: int) -> Color:
        return Color((self.record.start.turn + index) % 2)


@dataclass
class Summary:
    """One player's games. Those without a name are counted by their side."""

    name: str
    side: Color | None
    games: int = 0
    wins: int = 0
    losses: int = 0
    moves: int = 0
    best_moves: int = 0
    loss: float = 0.0
    marks: Counter[str] = field(default_factory=Counter)

    @property
    def cells(self) -> list[str]:
        """Games, wins, losses, moves, the share of best moves, the mean loss, and each of `FAULTS`."""
        counts, moves = (self.games, self.wins, self.losses, self.moves), self.moves or 1
        shares = f"{self.best_moves / moves:.0%}", f"{self.loss / moves:.1%}"
        return [*map(str, counts), *shares, *(str(self.marks[mark]) for mark in FAULTS)]


def summarise(reviews: Iterable[Review]) -> list[Summary]:
    """Those with the most games come first."""
    players: dict[tuple[str, Color | None], Summary] = {}
    for review in reviews:
        winner = winner_of(review.record)
        for side, name in zip(Color, review.record.names, strict=True):
            key = (name, None if name else side)
            player = players.setdefault(key, Summary(*key))
            verdicts = review.verdicts[side != review.mover(0) :: 2]
            player.games += 1
            player.wins += winner == side
            player.losses += winner == 1 - side
            player.moves += len(verdicts)
            player.best_moves += sum(verdict.is_best for verdict in verdicts)
            player.loss += sum(verdict.loss for verdict in verdicts)
            player.marks.update(mark for verdict in verdicts for mark in verdict.marks)
    return sorted(players.values(), key=lambda player: -player.games)


def winner_of(record: Record) -> Color | None:
    """By the record's word, or else by its last position."""
    if record.main_line.ending or record.main_line.winner is not None:
        return record.main_line.winner
    outcome = record.position_at().outcome()
    return outcome.winner if outcome else None
