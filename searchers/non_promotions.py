"""When a pawn, bishop or rook, or a lance on the second rank, should decline to promote.

The promoted piece can do all that it could before. So its twin is better only where too strong a piece would turn a
later pawn drop into an illegal mate (uchifuzume). An evaluation cannot tell the twins apart if the piece is about to be
captured, so a search that had both would often play the wrong one.
"""

from __future__ import annotations

from collections.abc import Sequence

from cython_ext import Move, Position
from cython_ext.position import candidate_moves, checking_non_promotions
from searchers.dfpn import MateSolver

MOST_NODES = 20_000


def mate_by_non_promotion(position: Position, nodes: int = MOST_NODES) -> tuple[Move, ...]:
    """A mate that starts with such a move, or (). The solver tries one only where the promotion has failed."""
    if twins := checking_non_promotions(position):
        line = MateSolver(1).solve(position, nodes, shortest=True).line
        if line and line[0] in twins:
            return line
    return ()


def with_twins_last(position: Position, moves: Sequence[Move]) -> list[Move]:
    """A plug-in gets every legal move. In this order, one that takes the first of equal moves promotes."""
    usual = {*candidate_moves(position), *moves}
    return [*moves, *(move for move in position.legal_moves() if move not in usual)]
