"""A tool's own function on every rank, with the engine's heartbeats and its handling of faults."""

from __future__ import annotations

import contextlib
import importlib
import runpy
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from engine.cluster import launch, protocol
from engine.cluster.job import MpiJob
from engine.core.clock import NEVER, now
from engine.core.jobs import describe
from searchers.communicator import Communicator, NullCommunicator

_START_SECONDS = 30.0
_SECONDS_PER_RANK = 0.05
_STALL_SECONDS = 5.0
_POLL_SECONDS = 0.05


class Call:
    """The function's first argument. Rank 0's result is the answer, and the others go on until `should_stop`."""

    def __init__(self, communicator: Communicator, deadline: float = NEVER) -> None:
        self.communicator = communicator
        self.count_nodes: Callable[[], int] = int
        """The function may replace it."""
        self.result: Any = None
        self._deadline = deadline

    @property
    def nodes(self) -> int:
        return self.count_nodes()

    def stop(self) -> None:
        self._deadline = 0

    def should_stop(self) -> bool:
        return now() >= self._deadline

    def run(self, function: Sequence[str], arguments: Sequence[object]) -> list[str]:
        """`function` is a module or a script, and a name in it. Returns any errors."""
        source, name = function
        try:
            names = runpy.run_path(source) if source.endswith(".py") else vars(importlib.import_module(source))
            self.result = names[name](self, *arguments)
        except Exception as error:
            return [describe(error)]
        return []


class RankPool(contextlib.ExitStack):
    """Ranks that start at the first call, and again after a fault. One rank is this process, and needs no MPI."""

    def __init__(self, ranks: int, host_file: Path | None = None, megabytes: int = 0) -> None:
        super().__init__()
        self.nodes = 0
        """Of the last call."""
        self._ranks, self._host_file, self._megabytes = ranks, host_file, megabytes
        self._job: MpiJob | None = None
        self._faults: list[str] = []

    def call(self, function: Callable[..., Any], *arguments: object, seconds: float = NEVER) -> Any:
        """The arguments and the result are JSON's values. Raises ClusterError, as when a rank is lost."""
        if self._ranks == 1:
            result = function(call := Call(NullCommunicator(), now() + seconds), *arguments)
            self.nodes = call.nodes
            return result
        job, is_script = self.start(), function.__module__ == "__main__"
        source = str(Path(function.__code__.co_filename).resolve()) if is_script else function.__module__
        command = {"function": [source, function.__name__], "arguments": arguments, "version": protocol.version()}
        job.start({"do": "call", **command}, _STALL_SECONDS)
        for message in _messages(job, now() + seconds):
            self.nodes = message.get("nodes", self.nodes)
            if "result" in message:
                return message["result"]
        raise launch.ClusterError(self._faults[-1])

    def start(self) -> MpiJob:
        """Returns once the ranks are idle."""
        if self._job:
            _await_idle(self._job)
        if not self._job or self._job.ended:
            with launch.starting("engine.cluster.rank", [], self._ranks, self._host_file, self._megabytes) as process:
                self._job = MpiJob(process, _START_SECONDS + _SECONDS_PER_RANK * self._ranks, self._faults.append)
                self.callback(self._job.terminate)
                _await_idle(self._job)
        if self._job.ended:
            raise launch.ClusterError(self._faults[-1])
        return self._job


def _await_idle(job: MpiJob) -> None:
    # With a timeout, because Windows does not interrupt an endless wait.
    while not job.idle.wait(_POLL_SECONDS):
        pass


def _messages(job: MpiJob, deadline: float) -> Iterator[protocol.Message]:
    """Until the job has failed."""
    while not job.ended:
        if message := job.receive(_POLL_SECONDS):
            yield message
        if now() >= deadline:
            job.send({"do": "stop"})
            deadline = NEVER
