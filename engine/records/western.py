"""Moves in Western notation, after George Hodges: P-7f, Bx2b+, G6a-5b, S*4e, N-3c=."""

from __future__ import annotations

from cython_ext import Move, Position


def western_name(position: Position, move: Move) -> str:
    """For a move that is about to be played. It has its origin only where two pieces could make it."""
    origin, target = move.from_square, str(move.to_square)
    if origin is None:
        return str(move)
    piece = str(position.piece_at(origin))
    moves = [other for other in position.legal_moves() if other.to_square == target]
    origins = {other.from_square for other in moves if other.from_square}
    has_rival = any(position.piece_at(other) == piece for other in origins - {origin})
    ending = "+" if move.promotes else "=" if Move(f"{move}+") in moves else ""
    return f"{piece.upper()}{origin * has_rival}{'x' if position.piece_at(target) else '-'}{target}{ending}"
