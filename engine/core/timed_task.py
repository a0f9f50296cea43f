"""The clock of one `go`: when it starts, what the searcher is told of it, and how much of it a wait may take."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from typing import Any

from cython_ext import Move, Position
from engine.core.clock import NEVER, now
from engine.core.jobs import Job, Wakeup
from engine.core.limits import GoLimits, go_limits
from engine.core.options import DEFAULT_SEARCHER, FULL_STRENGTH, Settings
from engine.core.task import Task
from engine.core.time_manager import TimeBudget, TimeOptions, time_budget
from searchers.search import SharedState

_SPARE_NODES_A_MILLISECOND = 100  # about a tenth of a move's time
# A short search is faster in a part of the table that the processor can cache. This much holds several moves' entries.
_MILLISECONDS_A_MEGABYTE = 16
_CACHED_MEGABYTES = 32


class TimedTask(Task):
    def __init__(
        self,
        position: Position,
        root_moves: list[Move],
        limits: GoLimits,
        settings: Settings,
        wakeup: Wakeup,
        since: float | None,
    ) -> None:
        super().__init__(wakeup)
        self.position, self.root_moves, self.limits, self.settings = position, root_moves, limits, settings
        # A `ponderhit` starts the clock from the client's thread.
        self._clock_lock = threading.RLock()
        self._began = self._clock_began = now() if since is None else since
        self._budget: TimeBudget | None = None
        self._paused = False
        self._minimum_ends = NEVER
        self._start_clock(self._began)

    def ponderhit(self, clocks: Mapping[str, Any], moment: float) -> None:
        with self._clock_lock:
            if self.limits.ponder:
                self.limits = go_limits(self.limits, {**clocks, "ponder": False})
                self._start_clock(moment)
        self._wakeup.set()

    def attach(self, shared: SharedState) -> None:
        with self._clock_lock:
            super().attach(shared)
            self._pass_clock_on()

    @property
    def table_megabytes(self) -> int | None:
        """How much of the table to use, if not all."""
        budget, settings = self._budget, self.settings
        if not budget or settings["Searcher"] != DEFAULT_SEARCHER or settings["USI_Ponder"] or settings["Ranks"] > 1:
            return None
        megabytes = 1 + int((budget.optimum or budget.maximum) * settings["Threads"] / _MILLISECONDS_A_MEGABYTE)
        return megabytes if megabytes <= _CACHED_MEGABYTES else None

    def wait_for_set_up(self, job: Job, until: float = NEVER) -> bool:
        """On a game clock it gives up in time for a search. The default searcher loses little by giving up early."""
        if not self.limits.has_clock:
            return self.wait_off_clock(job, until)
        return self._wait_a_share(0.1 if self.settings["Searcher"] == DEFAULT_SEARCHER else 0.5, job, until)

    def wait_off_clock(self, job: Job, until: float = NEVER) -> bool:
        """Without a game clock: `movetime` is all for the search."""
        with self._clock_lock:
            if not (job.done or self.limits.has_clock):
                self._paused, self.deadline = True, NEVER
        try:
            return self.wait(job, until)
        finally:
            if self._paused and not self.limits.has_clock:
                self._began = now()
                self._start_clock(self._began)
            self._paused = False

    def wait_half_the_time(self, job: Job, until: float = NEVER) -> bool:
        """For a disk or a network. However slow they are, they must leave time for a search."""
        return self._wait_a_share(0.5, job, until)

    def _wait_a_share(self, share: float, job: Job, until: float) -> bool:
        while not job.done:
            # A `ponderhit` may start the clock meanwhile.
            budget = self._budget
            end = self._clock_began + share * (budget.optimum or budget.maximum) / 1000 if budget else NEVER
            if now() >= min(until, end):
                break
            self._sleep(min(until, end))
        return job.done

    def _spare(self, most: int) -> int:
        """Nodes for the Engine's own work."""
        return min(most, int(_SPARE_NODES_A_MILLISECOND * self._budget.maximum)) if self._budget else most

    def _start_clock(self, moment: float) -> None:
        with self._clock_lock:
            if self.limits.ponder or self.limits.infinite:
                return
            options = TimeOptions(*(self.settings[name] for name in TimeOptions._fields))
            only_move, in_hands = len(self.root_moves) == 1, sum(map(sum, self.position.hands))
            budget = time_budget(self.limits, self.position.turn, options, only_move=only_move, in_hands=in_hands)
            if budget and self.settings["SkillLevel"] < FULL_STRENGTH:
                # A level spends its nodes on any machine, and only the most that the clock allows cuts it short.
                budget = budget._replace(optimum=None)
            self._budget, self._clock_began = budget, moment
            self.deadline = moment + budget.deadline / 1000 if budget else NEVER
            self._pass_clock_on()

    def _pass_clock_on(self) -> None:
        if (shared := self.shared) and self._budget:
            budget, spent = self._budget, (now() - self._clock_began) * 1000
            is_early = spent < budget.minimum
            self._minimum_ends = self._clock_began + budget.minimum / 1000 if is_early else NEVER
            shared.set_clock(None if is_early else budget.optimum, budget.maximum, spent)

    def _sleep(self, until: float) -> None:
        if now() >= self._minimum_ends:
            with self._clock_lock:
                self._pass_clock_on()
        super()._sleep(min(until, self._minimum_ends))
