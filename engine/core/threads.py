"""The MainThread and its workers. They sleep between searches, and run nothing but a searcher's code."""

from __future__ import annotations

import os
from collections.abc import Callable

from engine.core.jobs import Job, JobThread
from searchers import Searcher, SearchThread
from searchers.search import SharedState

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Threads far beyond the cores add no strength, and can keep the one that must answer from running until too late.
_MOST_ON_CLOCK = max(4, 2 * CORES)
SWITCH_SECONDS = 0.0002
"""A thread that runs Python holds the GIL for this long at a time, and `stop` has to get past it."""


class MainThread(JobThread):
    """Thread 0. It calls the searcher's `think` (searchers/contract.py), which starts the workers."""

    def start_thinking(
        self,
        think: Callable[[SearchThread], object],
        shared: SharedState,
        workers: Workers,
        on_move: Callable[[object], object],
    ) -> Job:
        """`on_move` gets what `think` returns, at once: the move stands even if a worker then hangs."""

        def run() -> None:
            try:
                on_move(think(shared.thread(0)))
            finally:
                # The searcher may have left its workers running.
                shared.stop()
                workers.wait()

        return self.submit(run)


class Worker(JobThread):
    """Every other thread. It calls the searcher's `search`, on its own copy of the position."""

    def start_searching(self, searcher: Searcher, shared: SharedState, thread_id: int) -> Job:
        return self.submit(lambda: searcher.search(shared.thread(thread_id)))


class Workers:
    """The workers of one search. A searcher's `start_workers` calls `start`, and its `stop_workers` calls `wait`."""

    def __init__(self, threads: list[Worker], searcher: Searcher) -> None:
        self._threads = threads
        self._searcher = searcher
        self._jobs: list[Job] = []

    def __len__(self) -> int:
        return len(self._threads)

    @property
    def failure(self) -> str | None:
        return next((job.failure for job in self._jobs if job.failure), None)

    def start(self, shared: SharedState) -> None:
        for thread_id, worker in enumerate(self._threads, 1):
            self._jobs.append(worker.start_searching(self._searcher, shared, thread_id))

    def wait(self) -> None:
        for job in self._jobs:
            job.wait()


class ThreadPool:
    """`count` threads: the MainThread, which calls `on_done` after each job, and the workers."""

    def __init__(self, count: int, on_done: Callable[[], object]) -> None:
        self.main = MainThread("search 0", on_done)
        self._workers: list[Worker] = []
        try:
            for thread_id in range(1, count):
                self._workers.append(Worker(f"search {thread_id}"))
        except RuntimeError:
            self.close()
            raise

    def __len__(self) -> int:
        return 1 + len(self._workers)

    def workers_for(self, searcher: Searcher, *, on_clock: bool, alone: bool = False) -> Workers:
        return Workers([] if alone else self._workers[: _MOST_ON_CLOCK - 1 if on_clock else None], searcher)

    def close(self) -> None:
        """It waits for no thread that is at work."""
        hung = self.main.busy
        for thread in (self.main, *self._workers):
            if hung or thread.busy:
                thread.abandon()
            else:
                thread.close()
