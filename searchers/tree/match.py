"""A match of any game between two Python functions."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import Any

from searchers.score import Score
from searchers.tree.growth import TwoPlayerGame

_Mover = Callable[[Any], Any]


def play_match(
    game: TwoPlayerGame,
    first: _Mover,
    second: _Mover,
    games: int = 100,
    *,
    opening_plies: int = 2,
    max_plies: int = 1000,
    seed: int = 0,
) -> Score:
    """The score of `first`. A player is called with the game, and returns a move. The game is left as it was.

    Each opening of random moves is played with both colours. A repetition and a game of `max_plies` are draws.
    """
    if games < 1:
        raise ValueError(f"a match has at least one game, not {games}")
    if not hasattr(game, "play"):
        raise TypeError(f"a match needs a TwoPlayerGame, not a {type(game).__name__}; `kodachi match` plays shogi")
    players = [_checked("the first player", first), _checked("the second player", second)]
    results = []
    for number in range(games):
        chance = random.Random(f"{seed} {number // 2}")
        result = _play(game, players[:: -1 if number % 2 else 1], chance, opening_plies, max_plies)
        results.append(1 - result if number % 2 else result)
    return Score(results.count(1), results.count(0), results.count(0.5))


def _checked(name: str, player: _Mover) -> _Mover:
    def move_of(game: TwoPlayerGame) -> Any:
        key, move = game.key(), player(game)
        if game.key() != key:
            raise ValueError(f"{name} did not take back its moves")
        if move not in game.moves():
            raise ValueError(f"{name} returned {move!r}, which is no legal move")
        return move

    return move_of


def _play(
    game: TwoPlayerGame, players: Sequence[_Mover], chance: random.Random, opening_plies: int, max_plies: int
) -> float:
    """The result of the side that moves first."""
    seen, plies = set(), 0
    try:
        while (result := game.outcome()) is None:
            if not (moves := list(game.moves())):
                result = 0
                break
            if plies >= max_plies or (game.key(), plies % 2) in seen:
                return 0.5
            seen.add((game.key(), plies % 2))
            game.play(chance.choice(moves) if plies < opening_plies else players[plies % 2](game))
            plies += 1
        if result not in (0, 0.5, 1):
            raise ValueError(f"an outcome is 1, 0.5, 0 or None, not {result!r}")
        return 1 - result if plies % 2 else result
    finally:
        for _ in range(plies):
            game.undo()
