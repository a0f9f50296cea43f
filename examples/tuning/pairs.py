"""Two sets of constants play one opening with both colours. Import this with the tunable copy first on the path."""

from __future__ import annotations

from functools import cache

from cython_ext import Color, Evaluation, Position, Rules, TranspositionTable, load_network
from engine.records.positions import read_position
from engine.records.random_openings import RandomOpenings
from searchers import Limits, Line
from searchers.alphabeta import AlphaBeta, _tuning
from searchers.thread import _Search

# Quiet manoeuvres tell little of a search, so they are played quickly, and once for both games.
_QUICK_PLIES = 24
_QUICK = Limits(nodes=1000)
_LEVEL = 350
_WON, _WON_PLIES = 2200, 4
_MOST_PLIES = 220


class _Player:
    def __init__(self, evaluation: Evaluation) -> None:
        self.values: list[int] = []
        self._evaluation, self._searcher, self.table = evaluation, AlphaBeta(), TranspositionTable(4)

    def best_line(self, position: Position, limits: Limits) -> Line:
        _tuning.assign(self.values)
        self.table.new_search()
        search = _Search(position, position.legal_moves(), limits, self.table, self._evaluation)
        move = self._searcher.think(search.thread(0))
        return next(iter(search.lines_for(move)), Line((move,), 0))


@cache
def _players(network: str | None) -> tuple[_Player, _Player]:
    evaluation = load_network(network) if network else load_network()
    return _Player(evaluation), _Player(evaluation)


def _level_opening(player: _Player, seed: int) -> Position:
    openings, number = RandomOpenings(seed), 0
    while True:
        position = read_position(openings.get(number), Rules())
        for _ in range(_QUICK_PLIES):
            line = player.best_line(position, _QUICK)
            if abs(line.score) > _LEVEL:
                break
            position.push(line.pv[0])
        else:
            return position
        number += 1


def _play(black: _Player, white: _Player, position: Position, limits: Limits) -> int:
    """1, 0 or -1, for Black."""
    black.table.clear()
    white.table.clear()
    scores = [0] * _WON_PLIES
    while position.move_number < _MOST_PLIES and not position.outcome():
        player, sign = (black, 1) if position.turn == Color.BLACK else (white, -1)
        line = player.best_line(position, limits)
        scores = [*scores[1:], sign * line.score]
        if line.mate or min(scores) >= _WON or max(scores) <= -_WON:
            return 1 if scores[-1] > 0 else -1
        position.push(line.pv[0])
    outcome = position.outcome()
    return {Color.BLACK: 1, Color.WHITE: -1, None: 0}[outcome.winner if outcome else None]


def play_pair(first: list[int], second: list[int], network: str | None, movetime: float, seed: int) -> int:
    """The first set's wins, less its losses."""
    # The players keep their histories from pair to pair, so neither may belong to one set.
    one, other = _players(network)[:: 1 if seed % 2 else -1]
    one.values, other.values = first, second
    opening, limits = _level_opening(one, seed), Limits(maximum_ms=movetime)
    return _play(one, other, opening.copy(), limits) - _play(other, one, opening, limits)
