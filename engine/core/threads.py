"""The MainThread and its workers, which sleep between searches, and what becomes of one that hangs."""

from __future__ import annotations

import contextlib
import ctypes
import os
import threading
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue

from engine.core.task import now
from searchers import Searcher
from searchers.thread import _Search

# Searches recurse, and macOS and Windows give a thread as little as half a megabyte.
_STACK_BYTES = 16 << 20
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Threads far beyond the cores add no strength, and can keep the one that must answer from running until too late.
_MOST_ON_CLOCK = max(4, 2 * CORES)
SWITCH_SECONDS = 0.0002
"""A thread that runs Python holds the GIL for this long at a time, and `stop` has to get past it."""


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
    """A thread that runs jobs in turn, and calls `on_done` after each."""

    def __init__(self, name: str, on_done: Callable[[], object] = lambda: None) -> None:
        self._queue: SimpleQueue[tuple[Job, Callable[[], object]] | None] = SimpleQueue()
        self._on_done = on_done
        self._last_job: Job | None = None
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        threading.stack_size(_STACK_BYTES)
        self._thread.start()

    def submit(self, call: Callable[[], object]) -> Job:
        job = self._last_job = Job()
        self._queue.put((job, call))
        return job

    def close(self) -> None:
        """Ends the thread. A job that is still running gets SystemExit, so that a busy loop lets go of the GIL."""
        if self._last_job and not self._last_job.done:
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


class ThreadPool:
    """`count` threads: the MainThread, with id 0, and the workers."""

    def __init__(self, count: int, on_done: Callable[[], object]) -> None:
        self._threads: list[JobThread] = []
        try:
            self._threads.append(JobThread("search 0", on_done))
            for thread_id in range(1, count):
                self._threads.append(JobThread(f"search {thread_id}"))
        except RuntimeError:
            self.close()
            raise
        self.main = self._threads[0]

    def __len__(self) -> int:
        return len(self._threads)

    def workers_for(self, searcher: Searcher, *, on_clock: bool) -> Workers:
        return Workers(self._threads[1 : _MOST_ON_CLOCK if on_clock else None], searcher)

    def close(self) -> None:
        for thread in self._threads:
            thread.close()


class Workers:
    """The workers of one search, as `SearchThread.start_workers` and `stop_workers` drive them."""

    def __init__(self, threads: list[JobThread], searcher: Searcher) -> None:
        self._threads = threads
        self._searcher = searcher
        self._jobs: list[Job] = []

    def __len__(self) -> int:
        return len(self._threads)

    @property
    def failure(self) -> str | None:
        return next((job.failure for job in self._jobs if job.failure), None)

    def start(self, search: _Search) -> None:
        for thread_id, thread in enumerate(self._threads, 1):
            self._jobs.append(thread.submit(partial(self._search, search, thread_id)))

    def wait(self) -> None:
        for job in self._jobs:
            job.wait()

    def _search(self, search: _Search, thread_id: int) -> None:
        self._searcher.search(search.thread(thread_id))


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
