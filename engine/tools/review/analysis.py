"""The searches of a review.

Each position is searched once, and a move is scored by the position that it leads to. That search sees a ply further
than the one before it, and may blame the move for what was lost already. So a move that looks bad is searched again,
from its own position and against the others.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from cython_ext import Ending, Move, Position
from engine.records import Record
from engine.tools.analysis_pool import AnalysisPool, Analyst
from engine.tools.review.verdicts import Review, Verdict, shifted
from searchers import MATE, Line
from searchers.dfpn import Solution
from searchers.dfpn.problems import after_a_pass

_SHARE_OF_NODES_FOR_A_MATE = 4
_LEAST_NODES_FOR_A_MATE = 10_000
_EFFORT_OF_A_SECOND_LOOK = 2


class _Findings(NamedTuple):
    """Of one position. `threat` is that of the move before it."""

    best: Line
    threat: tuple[Move, ...] = ()
    mate: Line | None = None
    """By checks alone, for the side to move."""
    played_mate: Line | None = None
    """The same, starting with the move that was played."""


def review_game(record: Record, pool: AnalysisPool, on_progress: Callable[[float], object]) -> Review:
    """`on_progress` hears what share of the work is done."""
    moves, findings = record.moves, list[_Findings]()
    for found in pool.map(partial(_examine, record), range(len(moves) + 1)):
        findings.append(found)
        on_progress(0.7 * len(findings) / (len(moves) + 1))
    verdicts = [_verdict(move, *around) for move, around in zip(moves, pairwise(findings), strict=True)]
    # Nothing needs a second look where the solver has proven the better line.
    suspects = [index for index, verdict in enumerate(verdicts) if verdict.is_fault and not findings[index].mate]
    for done, (index, (played, best)) in enumerate(
        zip(suspects, pool.map(partial(_look_again, record), suspects), strict=True), 1
    ):
        # A mate that was found after the move stands.
        played = verdicts[index].played if verdicts[index].played.mate else played
        is_best = best.pv[:1] == played.pv[:1] or best.score <= played.score
        verdicts[index] = verdicts[index]._replace(played=played, best=played if is_best else best)
        on_progress(0.7 + 0.3 * done / len(suspects))
    return Review(record, findings[0].best, verdicts)


def _verdict(move: Move, before: _Findings, after: _Findings) -> Verdict:
    played = after.best._replace(pv=(move, *after.best.pv), score=shifted(after.best, -1))
    if before.played_mate:
        played = max(before.played_mate, played, key=lambda line: line.score)
    elif before.mate:
        return Verdict(played, before.mate, True, after.threat)
    is_best = before.best.pv[:1] == (move,) or (before.best.mate and played.score >= before.best.score)
    return Verdict(played, played if is_best else before.best, False, after.threat)


def _examine(record: Record, analyst: Analyst, ply: int) -> _Findings:
    position, next_move = record.position_at(ply), next(iter(record.moves[ply:]), None)
    outcome = None if next_move else position.outcome()
    if outcome and outcome.ending != Ending.DECLARATION:
        return _Findings(Line((), 0 if outcome.winner is None else MATE if outcome.winner == position.turn else -MATE))
    best, threat = _search(analyst, position), _threat(analyst, position) if ply else ()
    if not (best.pv and (mate := _mating_line(_solve(analyst, position).line))):
        return _Findings(best, threat)
    played_mate = mate if next_move in (None, mate.pv[0]) else _mate_after(analyst, position, record.moves[ply])
    return _Findings(max(mate, best, key=lambda line: line.score), threat, mate, played_mate)


def _look_again(record: Record, analyst: Analyst, ply: int) -> tuple[Line, Line]:
    """The played move goes first, so that the table knows its refutation."""
    position = record.position_at(ply)
    played = _search(analyst, position, [record.moves[ply]])
    return played, _search(analyst, position, effort=_EFFORT_OF_A_SECOND_LOOK)


def _search(analyst: Analyst, position: Position, among: Sequence[Move] = (), effort: int = 1) -> Line:
    return analyst.engine.shown([analyst.search(position, among, effort)])[0]


def _solve(analyst: Analyst, position: Position, effort: int = 1) -> Solution:
    nodes = max(_LEAST_NODES_FOR_A_MATE, analyst.nodes // _SHARE_OF_NODES_FOR_A_MATE)
    try:
        return analyst.solver.solve(position, effort * nodes, shortest=True)
    except ValueError:
        # An editor can leave the side that is not to move in check.
        return Solution(None, (), 0)


def _mating_line(moves: tuple[Move, ...]) -> Line | None:
    return Line(moves, MATE - len(moves), len(moves)) if moves else None


def _mate_after(analyst: Analyst, position: Position, check: Move) -> Line | None:
    """A longer mate than the solver's own is no missed one."""
    position = position.copy()
    position.push(check)
    if not position.in_check():
        return None
    longest: tuple[Move, ...] = ()
    for evasion in position.legal_moves():
        position.push(evasion)
        if not (rest := _solve(analyst, position, _EFFORT_OF_A_SECOND_LOOK).line):
            return None
        longest = max(longest, (evasion, *rest), key=len)
        position.pop()
    return _mating_line((check, *longest))


def _threat(analyst: Analyst, position: Position) -> tuple[Move, ...]:
    return () if position.in_check() else _solve(analyst, after_a_pass(position)).line
