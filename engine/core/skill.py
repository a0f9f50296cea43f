"""`SkillLevel`: a level's limits, evaluation noise and overlooked moves. Nothing here depends on time."""

from __future__ import annotations

import random
from functools import cached_property

from cython_ext import Evaluation, Move, Position
from cython_ext.noisy import NoisyEvaluation
from engine.core.options import FULL_STRENGTH, Settings
from searchers.policy import Policy, policy_gaps, shipped_policy

_NODES_AT_ZERO = 400
_NODES_GROWTH_PERCENT = 128
# An early ply is worth the most. The last levels have next to no error left to lose, so each sees further.
_DEPTHS = (1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 11)
_QUIET_MOVES = (1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8, 10, 13, 17, 23, 32)  # that a level thinks of; the last ones, all
_GAP_NOISE = 40  # so that it is not always the same ones
_GAP_FOR_THE_CASTLE = 32
_ATTENTION_AT_ZERO, _ATTENTION_PER_LEVEL = 25, 7  # the percentage of the opponent's pieces that it sees
_ERROR_AT_ZERO = 150
_SLACK_PER_LEVEL = 15


class Skill:
    """One level for one game. The table keeps its noisy scores, so the noise must not change until that is cleared."""

    def __init__(self, settings: Settings, game_seed: int) -> None:
        level = self._level = settings["SkillLevel"]
        self._seed_option = settings["Seed"]
        self._seed = self._seed_option or game_seed
        self.limited: bool = level < FULL_STRENGTH
        self.depth: int = _DEPTHS[level] if self.limited else 0
        """As for `DepthLimit`, 0 is no limit."""
        self.formation_slack: int = _SLACK_PER_LEVEL * (FULL_STRENGTH - level)
        """How much more than full strength it gives up to finish its castle."""
        self.nodes: int = _NODES_AT_ZERO * _NODES_GROWTH_PERCENT**level // 100**level if self.limited else 0

    def suits(self, settings: Settings) -> bool:
        return settings["SkillLevel"] == self._level and (not self.limited or settings["Seed"] == self._seed_option)

    def evaluation(self, exact: Evaluation) -> Evaluation:
        if not self.limited:
            return exact
        noise = _ERROR_AT_ZERO * (FULL_STRENGTH - self._level) ** 2 // FULL_STRENGTH**2
        return NoisyEvaluation(exact, noise, self._seed)

    def noticed(self, position: Position, moves: list[Move]) -> list[Move]:
        """The root moves that this level thinks of. It never overlooks a recapture or an answer to check."""
        if self._level >= len(_QUIET_MOVES) or position.in_check():
            return moves
        rng = random.Random(self._seed << 64 | position.key)
        attention = _ATTENTION_AT_ZERO + _ATTENTION_PER_LEVEL * self._level
        overlooked = {square for square in range(81) if rng.randrange(100) >= attention}
        last_target = position.moves[-1].to_index if position.moves else None
        captures = {move: move.to_index for move in moves if position.captured_piece(move)}
        seen = {move for move, square in captures.items() if square == last_target or square not in overlooked}
        # What comes to mind is what looks natural among the pieces that it sees, so even a mistake has an aim.
        quiet = [move for move in moves if move not in captures]
        gaps = {
            move: gap + rng.randrange(_GAP_NOISE) + _GAP_FOR_THE_CASTLE * _breaks_castle(position, move)
            for move, gap in zip(quiet, policy_gaps(self._policy, position, quiet, overlooked), strict=True)
        }
        seen.update(sorted(quiet, key=gaps.__getitem__)[: _QUIET_MOVES[self._level]])
        return [move for move in moves if move in seen] or moves

    @cached_property
    def _policy(self) -> Policy:
        return shipped_policy()


def _breaks_castle(position: Position, move: Move) -> bool:
    """Is it a move of a king that has gone to one side, or of a general next to it?"""
    king, origin = position.king_square(position.turn), move.from_square
    if not (king and origin) or king[0] in "456" or position.moved_piece(move).upper() not in ("K", "G", "S"):
        return False
    return all(abs(ord(a) - ord(b)) <= 1 for a, b in zip(king, origin, strict=True))
