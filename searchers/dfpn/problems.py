"""The solver for composed problems: a composer's conventions, cooks, recorded solutions, and hisshi."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cython_ext import Move, Position
from searchers.dfpn._composed import LONGEST_COMPOSED, Cook, Verdict, composers_lines, cooks, judge_solution
from searchers.dfpn._hisshi import fewest_threats, hisshi_lines, judge_threats
from searchers.dfpn._prover import LONGEST_MATE, NO_THREATS, Prover, Undecided
from searchers.dfpn._table import ProofTable

__all__ = ["Cook", "Hisshi", "ProblemSolver", "Verdict"]


class Hisshi(NamedTuple):
    """`wins` is None if the time ran out first. A mate by checks alone has no line here.

    The line ends with the last threat, unless the time ran out before it `is_whole`.
    """

    wins: bool | None
    line: tuple[Move, ...] = ()
    threats: int = 0
    is_whole: bool = False


class ProblemSolver:
    """The side to move attacks. `nodes` counts those of all calls."""

    def __init__(self, megabytes: int = 16) -> None:
        self._table = ProofTable(megabytes << 20)
        self._prover = Prover(self._table)
        self.nodes = 0

    def composers_line(self, position: Position, plies: int, seconds: float) -> tuple[tuple[Move, ...], bool] | None:
        """For a mate that is known to take at most `plies`: its line without futile interpositions.

        With it comes whether it is proven shortest. None if the time is too short.
        """
        found = None
        with self._working(position, seconds, skips_futile=True) as prover:
            for found in composers_lines(prover, plies) if plies <= LONGEST_COMPOSED else ():  # noqa: B007
                pass
        return found

    def cooks(self, position: Position, line: Sequence[Move], seconds: float) -> tuple[list[Cook], bool]:
        """The other checks that mate too, at each attacking move but the last, and whether those are all."""
        found, is_complete = list[Cook](), False
        with self._working(position, seconds) as prover:
            cooks(prover, line, found)
            is_complete = True
        return sorted(found, key=lambda cook: (cook.ply, str(cook.move))), is_complete

    def judge(self, position: Position, solution: Sequence[Move], seconds: float) -> Verdict | None:
        """Does a solution, whose moves are legal, hold? None if the time is too short."""
        with self._working(position, seconds, skips_futile=True) as prover:
            return judge_solution(prover, solution)
        return None

    def hisshi(self, position: Position, seconds: float, most_threats: int | None = None) -> Hisshi:
        """Can it win by checks and threats of mate, against every defence?"""
        found = Hisshi(None)
        with self._working(position, seconds) as prover:
            if not (win := fewest_threats(prover, most_threats)) or win.threats == NO_THREATS:
                return Hisshi(bool(win), is_whole=True)
            for line in hisshi_lines(prover, win):
                found = Hisshi(True, line, win.threats)
            found = found._replace(is_whole=True)
        return found

    def judge_hisshi(self, position: Position, solution: Sequence[Move], seconds: float) -> Verdict | None:
        """Like `judge`, for a solution of checks and threats of mate."""
        deadline, board = time.monotonic() + seconds, position.copy()
        for ply, move in enumerate(solution, 1):
            board.push(move)
            if ply % 2 and not board.in_check():
                threatens = None
                with self._working(after_a_pass(board), deadline - time.monotonic()) as prover:
                    threatens = bool(prover.prove(LONGEST_MATE))
                if not threatens:
                    return None if threatens is None else Verdict(False, f"move {ply} does not threaten mate")
        with self._working(position, deadline - time.monotonic()) as prover:
            return judge_threats(prover, solution)
        return None

    @contextlib.contextmanager
    def _working(self, position: Position, seconds: float, *, skips_futile: bool = False) -> Iterator[Prover]:
        prover = self._prover
        try:
            with prover.set_up(position, None, None, skips_futile), contextlib.suppress(Undecided):
                self._table.reset(shared=False)
                prover.deadline = time.monotonic() + seconds
                yield prover
        finally:
            self.nodes += prover.nodes


def after_a_pass(position: Position) -> Position:
    """Where a threat starts."""
    board, turn, rest = position.sfen().split(maxsplit=2)
    return Position(f"{board} {'w' if turn == 'b' else 'b'} {rest}")
