"""One `go_mate`: its limits, its progress and its verdict."""

from __future__ import annotations

from cython_ext import Position
from engine.core.clock import now
from engine.core.jobs import Wakeup
from engine.core.options import Settings
from engine.core.results import MateResult, Progress, Statistics
from engine.core.state import EngineState
from engine.core.task import Task
from engine.core.time_manager import STOP_GRACE
from searchers import Limits, Line
from searchers.dfpn.searcher import MateSearcher
from searchers.search import SharedState

_REPORT_SECONDS = 1.0


def check_problem(position: Position) -> None:
    """Raises ValueError for what is most likely a problem with the wrong side to move."""
    board, turn, rest = position.sfen().split(" ", 2)
    if Position(f"{board} {'w' if turn == 'b' else 'b'} {rest}").in_check():
        raise ValueError("the defender is in check, but it is the attacker's turn")


class MateTask(Task):
    def __init__(
        self, position: Position, limits: Limits, settings: Settings, state: EngineState, wakeup: Wakeup
    ) -> None:
        check_problem(position)
        super().__init__(wakeup)
        self.position = position.copy()
        self.limits = limits
        self.settings: Settings = {**settings, "Searcher": MateSearcher.name}
        self._state = state
        self._began = now()
        self._next_report = now() + _REPORT_SECONDS
        self._shown: Line | None = None

    def expect_no_stop(self) -> None:
        if self.limits.nodes is None and self.limits.maximum_ms is None:
            self.stop()

    def attach(self, shared: SharedState) -> None:
        super().attach(shared)
        self._began = now()
        if self.limits.maximum_ms is not None:
            self.deadline = now() + (self.limits.maximum_ms + STOP_GRACE) / 1000

    def result(self) -> MateResult:
        solver = self._solver
        if not self.position.legal_moves():
            return MateResult("none")
        if best := solver and solver.best:
            return MateResult("mate", (best,), self._statistics())
        return MateResult("none" if solver and solver.disproven else "timeout", (), self._statistics())

    @property
    def _solver(self) -> MateSearcher | None:
        """Until this search has begun, what a solver holds is about another problem."""
        searcher = self._state.searcher
        return searcher if self.shared and isinstance(searcher, MateSearcher) else None

    def _report_progress(self) -> float:
        best = self._solver.best if self._solver else None
        self.on_progress(Progress((best,) if best and best is not self._shown else (), self._statistics()))
        self._shown = best
        return now() + _REPORT_SECONDS

    def _statistics(self) -> Statistics:
        nodes, solver = self.shared.nodes if self.shared else 0, self._solver
        return Statistics(now() - self._began, nodes, solver.hashfull() if solver else 0)
