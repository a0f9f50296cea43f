"""One piece of work on the Engine's thread, and its watchdog: every wait for another thread ends at a deadline."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Protocol

from engine.core.clock import NEVER, now
from engine.core.jobs import Job, Wakeup
from engine.core.results import Notify, Progress
from engine.core.time_manager import STOP_GRACE
from searchers.search import SharedState


class DeadlineError(Exception):
    """The time is up, or the grace after a `stop`."""


class Wait(Protocol):
    """Waits for a job, and says whether it is done. It may raise DeadlineError."""

    def __call__(self, job: Job, until: float = ...) -> bool: ...


class Task:
    """`stop` and `expect_no_stop` may come from any thread. The rest runs on the Engine's."""

    def __init__(self, wakeup: Wakeup) -> None:
        self.deadline = NEVER
        self.shared: SharedState | None = None
        """While it has a search."""
        self.returned: list[object] = []
        """What `think` returned, once it has. It need not be a move."""
        self.errors: list[str] = []
        self.on_message: Notify | None = None
        self.on_progress: Callable[[Progress], object] = lambda _: None
        self.answered = threading.Event()
        self._wakeup = wakeup
        self._stop_deadline = self._next_report = NEVER

    @property
    def stopped(self) -> bool:
        return self._stop_deadline != NEVER

    def stop(self) -> None:
        self._stop_deadline = min(self._stop_deadline, now() + STOP_GRACE / 1000)
        if shared := self.shared:
            shared.stop()
        self._wakeup.set()

    def expect_no_stop(self) -> None:
        """No `stop` may ever come, so a task that needs one stops now."""

    def attach(self, shared: SharedState) -> None:
        self.shared = shared
        if self.stopped:
            shared.stop()

    def wait(self, job: Job, until: float = NEVER) -> bool:
        while not job.done and now() < until:
            self._sleep(until)
        return job.done

    def _sleep(self, until: float) -> None:
        """Until then at the latest: a job that ends, a `stop` or a `ponderhit` wakes it."""
        if now() >= min(self.deadline, self._stop_deadline):
            raise DeadlineError
        if now() >= self._next_report:
            self._next_report = self._report_progress()
        self._wakeup.wait(min(until, self.deadline, self._stop_deadline, self._next_report))

    def _report_progress(self) -> float:
        """Returns when to do so again."""
        return NEVER
