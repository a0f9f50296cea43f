"""Iterative deepening by MTD(f) (Plaat, Schaeffer, Pijls and de Bruin, 1996): null windows close in on the score."""

from __future__ import annotations

from collections.abc import Sequence

from cython_ext import Move
from searchers.limits import MATE, Line
from searchers.tds.alphabeta._handlers import DEEPEST, AlphaBetaRank
from searchers.tds.loop import FinishRound
from searchers.thread import SearchThread

_FIRST_STEP = 12
# A search that prunes is not exact enough to be worth the last passes.
_TOLERANCE = 12
_SHARE_OF_TIME_TO_GO_ON = 0.7


def deepen(rank: AlphaBetaRank, main: SearchThread, finish_round: FinishRound) -> Move:
    """On rank 0."""
    lines: list[Line] = []
    for depth in range(1, min(main.limits.depth or DEEPEST, DEEPEST) + 1):
        new, moves = list[Line](), list(main.root_moves)
        while moves and len(new) < main.limits.multipv:
            earlier = next((line for line in lines if line.pv[0] in moves), None)
            line = _best_line(rank, finish_round, moves, depth, earlier)
            if not (line and line.bound == "exact"):
                # A move that has beaten the last iteration's is news, even without its score.
                if line and not new and (not earlier or line.pv[0] != earlier.pv[0]):
                    lines = [line]
                    main.report(rank._reported(line))
                return lines[0].pv[0] if lines else main.root_moves[0]
            new.append(line)
            moves.remove(line.pv[0])
        lines = sorted(new, key=lambda line: -line.score)
        main.report(*map(rank._reported, lines))
        if _should_stop_iterating(main, lines[0]):
            break
    return lines[0].pv[0]


def _best_line(
    rank: AlphaBetaRank, finish_round: FinishRound, moves: Sequence[Move], depth: int, earlier: Line | None
) -> Line | None:
    """If the search ends first, its score is a lower bound, or there is no line."""
    lower, upper, step, best = -MATE - 1, MATE + 1, _FIRST_STEP, None
    beta, first = (earlier.score, earlier.pv[0]) if earlier else (0, None)
    while upper - lower > (_TOLERANCE if rank.is_selective and best and not best.mate else 0):
        rank.start_pass(moves, first, beta, depth)
        if not finish_round():
            return best
        if rank.score >= beta:
            lower, first, best = rank.score, rank.pv[0], Line(rank.pv, rank.score, depth, depth, "lower")
        else:
            upper = rank.score
        beta = lower + step if upper > MATE else upper - step if not best else (lower + upper + 1) // 2
        beta, step = max(-MATE, min(beta, MATE)), 2 * step
    return best and best._replace(bound="exact")


def _should_stop_iterating(main: SearchThread, best: Line) -> bool:
    limits = main.limits
    if limits.maximum_ms is not None and best.mate and best.depth >= 2 * abs(best.mate) + 6:
        return True
    return limits.optimum_ms is not None and main.elapsed_ms >= _SHARE_OF_TIME_TO_GO_ON * limits.optimum_ms
