"""One rank's end of MPI: messages are bytes, sent one to one, and no call waits."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import sys
from pathlib import Path
from typing import NamedTuple

from engine.cluster.parent_death import end_with_parent
from searchers.communicator import MAX_MESSAGE_BYTES

RANKS_VARIABLE = "KODACHI_RANKS"
"""Tells each rank how large its job should be."""

_UNFINISHED_SENDS = 64


class Envelope(NamedTuple):
    source: int
    tag: int
    data: bytes


class MpiTransport:
    """Joins the job. One thread may use it at a time."""

    def __init__(self) -> None:
        if sys.platform == "linux":
            # Even a rank that has stalled then ends with its launcher.
            end_with_parent(signal.SIGKILL)
        os.environ.setdefault("MPI4PY_RC_THREAD_LEVEL", "serialized")
        from mpi4py import MPI

        self._world = MPI.COMM_WORLD
        self._world.Barrier()
        _unlink_shared_memory()
        self.rank: int = self._world.Get_rank()
        self.ranks: int = self._world.Get_size()
        if (wanted := os.environ.get(RANKS_VARIABLE, str(self.ranks))) != str(self.ranks):
            sys.exit(
                f"the job's size is {self.ranks}, not {wanted}: the launcher does not suit this MPI, "
                "and srun may need --mpi=pmi2 or --mpi=pmix"
            )
        self._buffer = memoryview(bytearray(MAX_MESSAGE_BYTES))
        self._status = MPI.Status()
        self._receiving: MPI.Request | None = None
        # MPI reads from a buffer until its send has finished, and a request keeps the buffer alive.
        self._sending: list[MPI.Request] = []
        self._next_sweep = _UNFINISHED_SENDS

    def send(self, rank: int, tag: int, data: bytes | bytearray) -> None:
        self._sending.append(self._world.Isend(data, rank, tag))
        if len(self._sending) >= self._next_sweep:
            self._sending = [request for request in self._sending if not request.Test()]
            self._next_sweep = 2 * len(self._sending) + _UNFINISHED_SENDS

    def poll(self) -> Envelope | None:
        status = self._status
        if self._receiving is None:
            # A receive from any source that is posted in advance loses messages over TCP, in MPICH 5.0 with UCX.
            # A probe looks before it makes progress, so only a second sees what has come since the last poll.
            if not (self._world.Iprobe(status=status) or self._world.Iprobe(status=status)):
                return None
            self._receiving = self._world.Irecv(self._buffer, status.source, status.tag)
        if not self._receiving.Test(status):
            return None
        self._receiving = None
        return Envelope(status.source, status.tag, self._buffer[: status.count].tobytes())


def _unlink_shared_memory() -> None:
    """MPICH deletes its files only at an orderly end. All ranks have mapped them, so the names can go now."""
    with contextlib.suppress(OSError):
        for name in re.findall(rb"(?m)/dev/shm/mpich_\w+$", Path("/proc/self/maps").read_bytes()):
            with contextlib.suppress(OSError):
                os.unlink(name)
