"""`SkillLevel`: a level's limits, evaluation noise and overlooked moves. Nothing here depends on time."""

from __future__ import annotations

import random

from cython_ext import Evaluation, Move, Position
from cython_ext.noisy import NoisyEvaluation
from engine.core.options import FULL_STRENGTH, Settings

_NODES_AT_ZERO = 400
_NODES_GROWTH_PERCENT = 128
# An early ply is worth the most. The last levels have next to no error left to lose, so each sees further.
_DEPTHS = (1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 11)
_ERROR_AT_ZERO = 500
_ATTENTION_AT_ZERO = 0.25
_FULL_ATTENTION_LEVEL = 10


class Skill:
    """One level for one game. The table keeps its noisy scores, so the noise must not change until that is cleared."""

    def __init__(self, settings: Settings, game_seed: int) -> None:
        level = self._level = settings["SkillLevel"]
        self._seed_option = settings["Seed"]
        self._seed = self._seed_option or game_seed
        self.limited: bool = level < FULL_STRENGTH
        self.depth: int = _DEPTHS[level] if self.limited else 0
        """As for `DepthLimit`, 0 is no limit."""
        self.nodes: int = _NODES_AT_ZERO * _NODES_GROWTH_PERCENT**level // 100**level if self.limited else 0

    def suits(self, settings: Settings) -> bool:
        return settings["SkillLevel"] == self._level and (not self.limited or settings["Seed"] == self._seed_option)

    def evaluation(self, exact: Evaluation) -> Evaluation:
        if not self.limited:
            return exact
        noise = _ERROR_AT_ZERO * (FULL_STRENGTH - self._level) ** 2 // FULL_STRENGTH**2
        return NoisyEvaluation(exact, noise, self._seed)

    def noticed(self, position: Position, moves: list[Move]) -> list[Move]:
        """The root moves that this level considers. It never overlooks a capture or an answer to check."""
        if self._level >= _FULL_ATTENTION_LEVEL or position.in_check():
            return moves
        attention = _ATTENTION_AT_ZERO + (1 - _ATTENTION_AT_ZERO) * self._level / _FULL_ATTENTION_LEVEL
        rng = random.Random(self._seed << 64 | position.key)
        return [move for move in moves if _is_plain(position, move) or rng.random() < attention] or moves


def _is_plain(position: Position, move: Move) -> bool:
    """A capture, or a move of a square or two."""
    origin, target = move.from_square, move.to_square
    if not (origin and target):
        return False
    distance = max(abs(ord(a) - ord(b)) for a, b in zip(origin, target, strict=True))
    return distance <= 2 or position.piece_at(target) is not None
