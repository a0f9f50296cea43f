"""Players of any game: a tree that is kept from move to move, and plain alpha-beta."""

from __future__ import annotations

import random
import warnings
from typing import Any, NamedTuple

from cython_ext import Evaluation, Position, load_network
from searchers.tree._game import Game, PythonGame, best_by_alphabeta
from searchers.tree._hooks import Hooks
from searchers.tree._nodes import Tree
from searchers.tree._walker import Walker
from searchers.tree.growth import (
    TwoPlayerGame,
    as_game,
    checked_mix,
    new_table,
    raising_faults,
    search,
    warn_without_value,
)
from searchers.tree.mix import Mix
from searchers.tree.pgame import PGame
from searchers.tree.reading import root_moves, root_stats
from searchers.tree.searcher import new_walker

_MAX_DEPTH = 100


class Player:
    """Call it with a game for a move. The arguments are those of `grow`, and the limit is for each call.

    It goes on with its tree if that holds the position, and otherwise starts a new one.
    """

    def __init__(
        self,
        mix: Mix | str = "uct",
        *,
        simulations: int | None = None,
        milliseconds: float | None = None,
        seed: int = 0,
        evaluation: Evaluation | None = None,
        megabytes: int = 64,
    ) -> None:
        self.visits: dict[Any, int] = {}
        """Of each move at the last call, those inherited included."""
        self.value = 0.5
        """The win rate of the move that the last call returned."""
        self._mix = checked_mix(mix, simulations, milliseconds)
        self._limits = simulations, milliseconds
        self._rng = random.Random(seed)
        self._evaluation = evaluation
        self._table, self._hooks = new_table(megabytes), Hooks(self._mix)
        self.clear()

    def clear(self) -> None:
        """Forget the tree."""
        self._table.new_search()
        self._tree = Tree(self._table)
        self._numbers: dict[Any, int] = {}

    def __call__(self, game: Position | PGame | TwoPlayerGame) -> Any:
        warn_without_value(game, self._mix)
        if isinstance(game, Position):
            self._evaluation = self._evaluation or load_network()
        seed = self._rng.getrandbits(64)
        adapter, walker = self._start(game, seed)
        if not walker.knows_position():
            self.clear()
            adapter, walker = self._start(game, seed)
        with raising_faults(adapter, self._hooks):
            choice = search(self._tree, walker, self._mix, *self._limits, seed)
            moves, stats = root_moves(walker), root_stats(self._tree)
        self.visits = {move: each.visits for move, each in zip(moves, stats, strict=True)}
        self.value = stats[choice].value
        return moves[choice]

    def _start(self, game: Any, seed: int) -> tuple[Game, Walker]:
        adapter = as_game(game, self._table, self._evaluation, self._numbers)
        return adapter, new_walker(self._tree, adapter, self._mix, seed, self._hooks)


class Choice(NamedTuple):
    move: Any
    value: float
    """The win rate of the side that plays it; 0 and 1 are proven."""


def alphabeta(game: PGame | TwoPlayerGame, depth: int) -> Choice:
    """Minimax to a fixed depth with alpha-beta pruning, and nothing else. What the game raises is raised."""
    if isinstance(game, Position):
        raise TypeError("searchers.analyse searches a shogi position")
    if not 1 <= depth <= _MAX_DEPTH:
        raise ValueError(f"the depth is from 1 to {_MAX_DEPTH}, not {depth}")
    if not isinstance(game, PGame) and not hasattr(game, "value"):
        warnings.warn(f"{type(game).__name__} lacks value(), so every unfinished position counts as 0.5", stacklevel=2)
    if best := best_by_alphabeta(game.copy() if isinstance(game, PGame) else PythonGame(game), depth):
        return Choice(*best)
    raise ValueError("the game has no move")
