"""Calls on other threads, for which the caller can stop waiting."""

from __future__ import annotations

import contextlib
import ctypes
import os
import threading
from collections.abc import Callable
from queue import SimpleQueue

from engine.core.clock import NEVER, now
from searchers.search import STACK_BYTES

_LONGEST_SLEEP_SECONDS = 3600


class Wakeup:
    """An auto-reset event, for one sleeper.

    A `threading.Event` will not do: a thread that is abandoned inside its `set` can take its lock with it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()  # unlocked means set

    def set(self) -> None:
        with contextlib.suppress(RuntimeError):
            self._lock.release()

    def wait(self, until: float = NEVER) -> None:
        """It may return early."""
        self._lock.acquire(timeout=max(0.0, min(until - now(), _LONGEST_SLEEP_SECONDS)))


class Job:
    """One call on another thread. Whatever it raises, SystemExit too, becomes the text in `failure`."""

    def __init__(self) -> None:
        self.began = now()
        self.failure: str | None = None
        self._finished = threading.Event()

    @property
    def done(self) -> bool:
        return self._finished.is_set()

    def wait(self, seconds: float | None = None) -> bool:
        return self._finished.wait(seconds)

    def _run(self, call: Callable[[], object]) -> None:
        try:
            call()
        except BaseException as error:
            self.failure = describe(error)


class JobThread:
    """A thread that runs jobs in turn, sleeps between them, and calls `on_done` after each."""

    def __init__(self, name: str, on_done: Callable[[], object] = lambda: None) -> None:
        self.last_job: Job | None = None
        self._queue: SimpleQueue[tuple[Job, Callable[[], object]] | None] = SimpleQueue()
        self._on_done = on_done
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        threading.stack_size(STACK_BYTES)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return self.last_job is not None and not self.last_job.done

    @property
    def is_current(self) -> bool:
        return threading.current_thread() is self._thread

    def submit(self, call: Callable[[], object]) -> Job:
        job = self.last_job = Job()
        self._queue.put((job, call))
        return job

    def close(self) -> None:
        """Ends the thread after its jobs, and waits only for one that has none."""
        self._queue.put(None)
        if not self.busy:
            self._thread.join()

    def abandon(self) -> None:
        """No thread can be killed. A running job gets SystemExit, so that a busy loop at least lets go of the GIL."""
        if self.busy:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self._thread.ident or 0), ctypes.py_object(SystemExit)
            )
        self._queue.put(None)

    def _serve(self) -> None:
        for job, call in iter(self._queue.get, None):
            job._run(call)
            # A sleeping thread must not keep the last search, and with it an old table, alive.
            del call
            job._finished.set()
            self._on_done()


def describe(error: BaseException) -> str:
    """An exception and the line that raised it."""
    text = type(error).__name__
    with contextlib.suppress(Exception):
        text += f": {error}" if str(error) else ""
    frame = error.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    if frame and not isinstance(error, SyntaxError):
        text += f" ({os.path.basename(frame.tb_frame.f_code.co_filename)}, line {frame.tb_lineno})"
    return text
