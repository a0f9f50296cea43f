"""The Engine's own thread, which runs one task at a time, and the delivery of results and messages to a client."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from engine.core.clock import NEVER, now
from engine.core.jobs import JobThread, Wakeup, describe
from engine.core.results import Message, Notify, Progress
from engine.core.task import Task

_Task = TypeVar("_Task", bound=Task)
_Value = TypeVar("_Value")
# Windows does not interrupt an endless wait for Ctrl-C.
_INTERRUPT_POLL_SECONDS = 0.2


class TaskRunner:
    def __init__(self, on_message: Notify | None) -> None:
        self.wakeup = Wakeup()
        self.thread = JobThread("engine")
        self._on_message = on_message or _log
        self._task: Task | None = None
        self._lock = threading.Lock()
        self._closed = False

    @property
    def task(self) -> Task | None:
        """The one that has not yet answered."""
        task = self._task
        return task if task and not task.answered.is_set() else None

    def require_open(self) -> None:
        if self._closed:
            raise RuntimeError("the Engine is closed")

    def start(
        self,
        make_task: Callable[[], _Task],
        work: Callable[[_Task], _Value],
        on_result: Callable[[_Value], object] | None,
        on_progress: Callable[[Progress], object] | None = None,
        on_message: Notify | None = None,
    ) -> None:
        """Waits until the last task has answered, and only then makes this one, whose clock starts with it."""
        for callback in (on_result, on_progress, on_message):
            if not (callback is None or callable(callback)):
                raise TypeError(f"a callback is a function, not {callback!r}")
        while True:
            with self._lock:
                self.require_open()
                if not (earlier := self.task):
                    self._task = task = make_task()
                    task.on_message = on_message
                    task.on_progress = partial(self._call_back, on_progress)
                    self.thread.submit(partial(self._run, task, work, on_result))
                    return
            self._refuse_callbacks()
            earlier.expect_no_stop()
            self._await(earlier.answered.wait)

    def block(self, start: Callable[[Callable[[_Value], object]], object]) -> _Value:
        """Calls `start` with an `on_result`, and returns what that is given. Ctrl-C stops the task."""
        self._refuse_callbacks()
        results: list[_Value] = []
        done = threading.Event()

        def on_result(result: _Value) -> None:
            results.append(result)
            done.set()

        try:
            start(on_result)
            self._await(done.wait)
        except KeyboardInterrupt:
            if task := self.task:
                task.stop()
            raise
        return results[0]

    def wait(self, timeout: float | None) -> None:
        """Until the last task has answered and its callback has returned."""
        if job := self.thread.last_job:
            self._await(job.wait, NEVER if timeout is None else now() + timeout)

    def close(self, last_call: Callable[[], object]) -> None:
        with self._lock:
            if self._closed:
                return
            self._closed = True
        if task := self.task:
            task.stop()
        self.thread.submit(last_call)
        if not self.thread.is_current:
            self.wait(None)
        self.thread.close()

    def notify(self, message: Message) -> None:
        """From any thread."""
        task = self.task
        if task and message.level == "error":
            # When the engine takes over from the ranks, it meets their fault again.
            if any(f": {message.text};" in earlier for earlier in task.errors):
                return
            task.errors.append(message.text)
        try:
            ((task and task.on_message) or self._on_message)(message)
        except (Exception, SystemExit) as error:
            _log(Message("error", f"on_message raised {describe(error)}"))

    def report(self, error: str) -> None:
        self.notify(Message("error", error))

    def _run(self, task: _Task, work: Callable[[_Task], _Value], on_result: Callable[[_Value], object] | None) -> None:
        try:
            result = work(task)
        finally:
            # The last task must not keep an old table alive.
            task.shared = None
            task.answered.set()
        self._call_back(on_result, result)

    def _call_back(self, callback: Callable[[_Value], object] | None, value: _Value) -> None:
        try:
            if callback:
                callback(value)
        except BaseException as error:
            self.report(f"a callback raised {describe(error)}")

    def _await(self, wait: Callable[[float], bool], until: float = NEVER) -> None:
        self._refuse_callbacks()
        while not wait(max(0, min(_INTERRUPT_POLL_SECONDS, until - now()))):
            if now() >= until:
                raise TimeoutError("the search is still running")

    def _refuse_callbacks(self) -> None:
        if self.thread.is_current:
            raise RuntimeError("a callback cannot wait for the Engine that called it")


def _log(message: Message) -> None:
    # No USI client waits for this import.
    import logging

    getattr(logging.getLogger("engine"), message.level)("%s", message.text)
