"""Runs a searcher's code on the MainThread, and decides what becomes of one that fails or does not return."""

from __future__ import annotations

from collections.abc import Callable

from engine.core.task import NEVER, Steps, now
from engine.core.threads import Job, JobThread
from engine.usi.writer import Writer
from searchers import Searcher
from searchers.dfpn._searcher import MateSearcher
from searchers.registry import BUILT_IN

# A job that overruns is not always hung. It may only just have begun, or be waiting for a core.
_FAIR_CHANCE_SECONDS = 0.01
_PATIENCE_SECONDS = 1.0


class Supervisor:
    """No thread can be killed, so `on_abandon` has to drop the threads and the searcher, for new ones to be made."""

    def __init__(self, writer: Writer, on_abandon: Callable[[], None]) -> None:
        self.kind: type[Searcher] = Searcher
        """The searcher whose code it runs."""
        self._writer = writer
        self._on_abandon = on_abandon
        self._job: Job | None = None
        # A built-in searcher that missed its deadline is waited for, from this moment, before the next set-up.
        self._overdue_since: float | None = None

    def run(self, thread: JobThread, call: Callable[[], object]) -> Steps:
        job = self._job = thread.submit(call)
        while not job.done:
            yield NEVER
        if job.failure:
            self.blame(f"raised {job.failure}")

    def blame(self, cause: str) -> None:
        self._writer.error(f"searcher {self.kind.name} {cause}")

    def give_up_waiting(self) -> None:
        """The watchdog's time is up. A plug-in is abandoned now; our own searchers are only ever waiting for a core."""
        if self._job is None or self._job.done:
            return
        if self.kind in (*BUILT_IN, MateSearcher) or now() - self._job.began < _FAIR_CHANCE_SECONDS:
            self._overdue_since = self._overdue_since or now()
        else:
            self._abandon()

    def await_overdue_job(self) -> Steps:
        while self._overdue_since and self._job and not self._job.done:
            limit = self._overdue_since + _PATIENCE_SECONDS
            if now() < limit:
                yield limit
            else:
                self._abandon()
        self._overdue_since = None

    def _abandon(self) -> None:
        self.blame("did not answer in time")
        self._job = None
        self._on_abandon()
