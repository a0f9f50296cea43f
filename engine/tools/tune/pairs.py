"""Two sets of constants play one opening with both colours. It runs only in the tunable copy."""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Sequence
from functools import cache, partial

from cython_ext import Position, Rules
from engine.core.engine import Engine
from engine.core.limits import GoLimits
from engine.records.game import Ply, Result
from engine.records.positions import read_position
from engine.records.random_openings import RandomOpenings
from engine.tools.game_loop import adjudicate_by_score, play_game
from engine.tools.tune.constants import ASSIGNER

# Quiet manoeuvres tell little of a search, so they are played quickly, and once for both games.
_QUICK_PLIES = 24
_QUICK = GoLimits(nodes=1000)
_LEVEL = 350
_WON, _WON_PLIES = 2200, 4
_RULES = Rules(max_moves=220)


class _Player:
    def __init__(self, network: str) -> None:
        self.values: Sequence[int] = ()
        self.engine = Engine(plugins=False, USI_Hash=4, NetworkDelay=0, EvalFile=network)

    def choose_move(self, limits: GoLimits, position: Position) -> Ply:
        # The constants belong to the process, and the players take turns with them.
        importlib.import_module(ASSIGNER).assign(self.values)
        result = self.engine.analyse(position, limits)
        return Ply(str(result.move or "resign"), score=result.score)


def play_pair(first: list[int], second: list[int], network: str, movetime: float, seed: int) -> int:
    """The first set's wins, less its losses."""
    one, other = _players(network)
    one.values, other.values = first, second
    opening, limits = _level_opening((one, other)[seed % 2], seed), GoLimits(movetime=movetime)
    return round(2 * (_play(one, other, opening, limits) - _play(other, one, opening, limits)))


@cache
def _players(network: str) -> tuple[_Player, _Player]:
    return _Player(network), _Player(network)


def _level_opening(player: _Player, seed: int) -> Position:
    openings = RandomOpenings(seed)
    starts = (read_position(openings.get(number), _RULES) for number in itertools.count())
    return next(position for position in starts if _stays_level(player, position))


def _stays_level(player: _Player, position: Position) -> bool:
    """Plays the quick moves on `position`."""
    for _ in range(_QUICK_PLIES):
        ply = player.choose_move(_QUICK, position)
        if abs(ply.score or 0) > _LEVEL:
            return False
        position.push(ply.move)
    return True


def _play(black: _Player, white: _Player, opening: Position, limits: GoLimits) -> float:
    """Black's points."""
    for player in (black, white):
        player.engine.prepare()
    game = play_game(opening, partial(black.choose_move, limits), partial(white.choose_move, limits), _adjudicate)
    return game.result.points


def _adjudicate(position: Position, plies: Sequence[Ply]) -> Result | None:
    return adjudicate_by_score(position, plies, _WON, _WON_PLIES)
