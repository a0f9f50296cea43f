"""Random openings: a few quiet moves that lose no material."""

from __future__ import annotations

import random

from cython_ext import Color, Move, Position
from engine.records.positions import usi_text

_PLIES = 8
_PIECE_VALUES = {"P": 1, "L": 3, "N": 4, "S": 5, "G": 6, "B": 8, "R": 10, "K": 100}


class RandomOpenings:
    """An endless sequence of different openings. One seed gives one sequence, however much of it is used."""

    def __init__(self, seed: int) -> None:
        self._rng = random.Random(f"openings {seed}")
        self._openings: list[str] = []
        self._seen: set[int] = set()

    def get(self, number: int) -> str:
        while len(self._openings) <= number:
            position = self._generate()
            if position and position.key not in self._seen:
                self._seen.add(position.key)
                self._openings.append(usi_text(position))
        return self._openings[number]

    def _generate(self) -> Position | None:
        position = Position()
        for _ in range(_PLIES):
            moves = sorted((move for move in position.legal_moves() if _develops(position, move)), key=str)
            self._rng.shuffle(moves)
            move = next((move for move in moves if _is_safe(position, move)), None)
            if move is None:
                return None
            position.push(move)
        return position


def _kind(position: Position, square: str | None) -> str:
    """An empty string for an empty square."""
    return (position.piece_at(square) or "")[-1:].upper() if square else ""


def _develops(position: Position, move: Move) -> bool:
    """No capture, no retreat, and neither a lance nor a knight, which cannot come back."""
    origin, target = str(move.from_square), str(move.to_square)
    retreats = target[1] > origin[1] if position.turn == Color.BLACK else target[1] < origin[1]
    return not (retreats or move.promotes or position.piece_at(target) or _kind(position, origin) in "LN")


def _is_safe(position: Position, move: Move) -> bool:
    position.push(move)
    is_safe = not position.in_check() and not any(_wins_material(position, reply) for reply in position.legal_moves())
    position.pop()
    return is_safe


def _wins_material(position: Position, move: Move) -> bool:
    """Does it take a better piece, or else take or promote where it cannot be taken back?"""
    taken = _PIECE_VALUES.get(_kind(position, move.to_square), 0)
    if not (taken or move.promotes):
        return False
    if taken > _PIECE_VALUES[_kind(position, move.from_square)]:
        return True
    position.push(move)
    is_recaptured = any(reply.to_square == move.to_square for reply in position.legal_moves())
    position.pop()
    return not is_recaptured
