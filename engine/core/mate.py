"""`go mate`, and its one `checkmate` line."""

from __future__ import annotations

from cython_ext import Position
from engine.core.clock import FALLBACK_MOVETIME, STOP_GRACE
from engine.core.options import Settings
from engine.core.resources import Resources
from engine.core.task import Steps, Task, now
from engine.core.watchdog import Watchdog
from engine.usi.info import Effort, info_lines
from engine.usi.parsing import Go
from engine.usi.writer import Writer
from searchers import Limits, Line
from searchers.dfpn._searcher import MateSearcher
from searchers.thread import _Search

_REPORT_SECONDS = 1.0


def check_problem(position: Position) -> None:
    """Raises ValueError for what is most likely a problem with the wrong side to move."""
    board, turn, rest = position.sfen().split(" ", 2)
    if Position(f"{board} {'w' if turn == 'b' else 'b'} {rest}").in_check():
        raise ValueError("the defender is in check, but it is the attacker's turn")


class MateSearch(Task):
    """`position` is None after a rejected one, about which nothing can be decided."""

    is_search = True

    def __init__(
        self, go: Go, position: Position | None, settings: Settings, resources: Resources, writer: Writer
    ) -> None:
        super().__init__(self._solve(position))
        self._settings = {**settings, "Searcher": MateSearcher.name}
        self._resources = resources
        self._writer = writer
        self._limits = Limits(nodes=go.numbers.get("nodes"), maximum_ms=go.numbers.get("mate"))
        if go.fault:
            writer.error(go.fault)
            if self._is_endless:
                self._limits = Limits(maximum_ms=FALLBACK_MOVETIME)
        self._watchdog = Watchdog(resources)
        self._began = now()
        self._shown: Line | None = None

    def stop(self) -> None:
        super().stop()
        self._watchdog.stop()

    def quit(self) -> None:
        self.stop()

    def wind_up(self) -> None:
        if self._is_endless:
            self.stop()

    def rescue(self) -> Steps:
        self._watchdog.give_up()
        self._writer.send("checkmate timeout")
        return iter(())

    @property
    def _is_endless(self) -> bool:
        return self._limits.nodes is None and self._limits.maximum_ms is None

    def _solve(self, position: Position | None) -> Steps:
        if position is None:
            self._writer.send("info string the last position was rejected", "checkmate timeout")
            return
        try:
            check_problem(position)
        except ValueError as error:
            self._writer.error(error)
            self._writer.send("checkmate timeout")
            return
        if not position.legal_moves():
            self._writer.send("checkmate nomate")
        else:
            yield from self._watchdog.follow(self._think(position), now() + _REPORT_SECONDS, self._show_progress)
            solver = self._solver
            verdict = "nomate" if solver and solver.disproven else "timeout"
            best = solver.best if solver else None
            answer = " ".join(map(str, best.pv)) if best else verdict
            self._writer.send(self._progress(best), f"checkmate {answer}")

    def _show_progress(self) -> float:
        best = self._solver.best if self._solver else None
        self._writer.send(self._progress(None if best is self._shown else best))
        self._shown = best
        return now() + _REPORT_SECONDS

    def _think(self, position: Position) -> Steps:
        resources = self._resources
        yield from resources.set_up_engine(self._settings)
        yield from resources.set_up_searcher(self._settings)
        if not (resources.searcher and resources.pool and resources.table):
            return
        resources.searcher.clear()
        workers = resources.pool.workers_for(resources.searcher, on_clock=False)
        moves = position.legal_moves()
        self._watchdog.search = _Search(position, moves, self._limits, resources.table, resources.evaluation, workers)
        self._began = now()
        if self._limits.maximum_ms is not None:
            self._watchdog.deadline = now() + (self._limits.maximum_ms + STOP_GRACE) / 1000
        yield from self._watchdog.think(resources.searcher, workers)

    @property
    def _solver(self) -> MateSearcher | None:
        """Until this search has begun, what a solver holds is about another problem."""
        searcher = self._resources.searcher
        return searcher if self._watchdog.search and isinstance(searcher, MateSearcher) else None

    def _progress(self, mate: Line | None) -> str:
        solver = self._solver
        nodes = self._watchdog.search.nodes if self._watchdog.search else 0
        effort = Effort(now() - self._began, nodes, solver.hashfull() if solver else 0)
        return info_lines([mate], effort)[0] if mate else f"info {effort}"
