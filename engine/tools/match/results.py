"""What a match keeps of its games, and each player's score from them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cython_ext import Color
from engine.records.game import Result
from engine.tools.match.schedule import Pairing, ScheduledGame
from searchers.score import Score


class GameSummary(NamedTuple):
    """`mean_move_ms` is Black's mean move time and White's, or None for a side that made no move."""

    result: Result
    mean_move_ms: tuple[float | None, ...] = (None, None)
    errors: tuple[int, ...] = (0, 0)
    """How many Black and White reported, and played on from."""


Results = Mapping[ScheduledGame, GameSummary]


def points_of(player: int, game: ScheduledGame, summary: GameSummary) -> float:
    return summary.result.points_for(Color.BLACK if game.black == player else Color.WHITE)


def loser_of(game: ScheduledGame, result: Result) -> int:
    """For a game that was not drawn."""
    return game.white if result.points else game.black


def score_of(points: Iterable[float]) -> Score:
    counts = Counter(points)
    return Score(counts[1], counts[0], counts[0.5])


def scores(results: Results) -> dict[Pairing, Score]:
    """Each player's score against each one that it has met."""
    points = defaultdict(list)
    for game, summary in results.items():
        points[game.black, game.white].append(summary.result.points)
        points[game.white, game.black].append(1 - summary.result.points)
    return {pairing: score_of(points[pairing]) for pairing in points}
