"""Follows one search from the USI loop's thread, and stops waiting for it when its time is up."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from engine.core.clock import STOP_GRACE
from engine.core.resources import Resources
from engine.core.task import NEVER, Steps, now
from engine.core.threads import Workers
from searchers import Searcher
from searchers.thread import _Search


class Watchdog:
    def __init__(self, resources: Resources) -> None:
        self.search: _Search | None = None
        self.deadline = NEVER
        """By the clock. A `stop` sets another."""
        self.returned: list[object] = []
        """What `think` returned, once it has. It need not be a move."""
        self._resources = resources
        self._stop_deadline = NEVER

    def stop(self) -> None:
        self._stop_deadline = min(self._stop_deadline, now() + STOP_GRACE / 1000)
        if self.search:
            self.search.stop()

    def give_up(self) -> None:
        self.stop()
        self._resources.supervisor.give_up_waiting()

    def follow(self, thinking: Steps, first_report: float, show_progress: Callable[[], float]) -> Steps:
        """Until the steps end or a deadline passes. `show_progress` returns the moment at which to call it again."""
        next_report = first_report
        for moment in thinking:
            if now() >= min(self.deadline, self._stop_deadline):
                self.give_up()
                return
            if now() >= next_report:
                next_report = show_progress()
            yield min(moment, self.deadline, self._stop_deadline, next_report)

    def think(self, searcher: Searcher, workers: Workers) -> Steps:
        """Wakes the MainThread for `search`."""
        assert self.search
        if self._stop_deadline != NEVER:
            self.search.stop()
        yield from self._resources.think(partial(self._run_main_thread, searcher, self.search, workers))
        if workers.failure and self.returned:
            self._resources.supervisor.blame(f"raised {workers.failure}")

    def _run_main_thread(self, searcher: Searcher, search: _Search, workers: Workers) -> None:
        try:
            self.returned.append(searcher.think(search.thread(0)))
        finally:
            # The searcher may have left its workers running.
            search.stop()
            workers.wait()
