"""What `mpiexec` starts for `kodachi scaling`: a trial, or the timing of messages, on the engine's communicator."""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from statistics import median
from typing import Any

from engine.cluster import protocol
from engine.cluster.communicator import COMMAND, DONE, STOP, RankCommunicator
from engine.cluster.transport import Envelope, MpiTransport
from engine.core.clock import now
from engine.tools.scaling.trial import Trial, root_visits
from searchers.tds.loop import MESSAGES_PER_STEP, POLL_SECONDS, RankLoop
from searchers.tds.uct import Schedule

_SMALL, _LARGE = bytes(200), bytes(4200)
_REPEATS = 300


class _Endpoint(RankCommunicator):
    """It keeps the control messages, by tag."""

    def __init__(self, transport: MpiTransport) -> None:
        super().__init__(transport)
        self.controls: dict[int, list[bytes]] = {COMMAND: [], STOP: [], DONE: []}

    def send_control(self, tag: int, content: object = None) -> None:
        """From rank 0 to all the others, or from one of them to rank 0."""
        for rank in (0,) if self.rank else range(1, self.ranks):
            self._transport.send(rank, tag, json.dumps(content).encode())

    def await_controls(self, tag: int) -> list[Any]:
        while len(self.controls[tag]) < (1 if self.rank else self.ranks - 1):
            time.sleep(POLL_SECONDS)
            self.drain()
        controls, self.controls[tag] = self.controls[tag], []
        return [*map(json.loads, controls)]

    def await_messages(self, count: int) -> None:
        while count := count - len(self.receive(count)):
            # The other rank may need this very core.
            if hasattr(os, "sched_yield"):
                os.sched_yield()

    def _on_control(self, envelope: Envelope) -> None:
        self.controls[envelope.tag].append(envelope.data)


def _search(endpoint: _Endpoint, trial: Trial) -> dict[str, Any]:
    rank = trial.rank(trial.plan(real=True), endpoint.rank)
    loop = RankLoop(rank, endpoint, bool)
    if endpoint.rank:
        endpoint.send_control(DONE)
        while not endpoint.controls[STOP]:
            loop.step()
        counts = [rank.playouts, rank.reports]
        while not endpoint.controls[COMMAND]:
            loop.step()
        endpoint.send_control(DONE, [*counts, rank.playouts, *rank.store.audit()])
        return {}

    endpoint.await_controls(DONE)
    deadline = now() + trial.seconds
    rank.set_root()
    while now() < deadline:
        loop.step()
    known, answered, counts = root_visits(rank), now(), [rank.playouts, rank.reports]
    endpoint.send_control(STOP)
    rank.recall()
    while rank.jobs_out:
        loop.step()
    delays = [answered - deadline, now() - answered]
    endpoint.send_control(COMMAND)
    ranks = [[*counts, rank.playouts, *rank.store.audit()], *endpoint.await_controls(DONE)]
    return {"known": known, "gathered": root_visits(rank), "delays": delays, "ranks": ranks}


def _time_messages(endpoint: _Endpoint) -> dict[str, Any]:
    """On two ranks. The latency is a whole one-way trip, so it counts the sending and receiving a second time."""
    other, trips, sends, receipts, polls = 1 - endpoint.rank, {_SMALL: list[float](), _LARGE: []}, [], [], []
    for message, times in trips.items():
        for _ in range(_REPEATS):
            began = now()
            endpoint.await_messages(endpoint.rank)
            endpoint.send([(other, message)])
            endpoint.await_messages(other)
            times.append((now() - began) / 2)
    for _ in range(_REPEATS):
        began = now()
        endpoint.send([(other, _SMALL)] * MESSAGES_PER_STEP)
        sent = now()
        time.sleep(POLL_SECONDS)
        woken = now()
        endpoint.await_messages(MESSAGES_PER_STEP)
        receipts.append((now() - woken) / MESSAGES_PER_STEP)
        sends.append((sent - began) / MESSAGES_PER_STEP)
        polls.append(woken - sent)
    small, large = map(median, trips.values())
    byte = max(0, large - small) / (len(_LARGE) - len(_SMALL))
    return {"send": median(sends), "receive": median(receipts), "latency": small, "byte": byte, "poll": median(polls)}


def _main(settings: list[Any]) -> None:
    endpoint = _Endpoint(MpiTransport())
    if endpoint.rank == 0:
        # The job ends when the command that started it has gone.
        threading.Thread(target=lambda: (sys.stdin.buffer.read(), os._exit(1)), daemon=True).start()
    trial = settings and Trial(*settings)
    result = (
        _search(endpoint, trial._replace(schedule=Schedule(*trial.schedule))) if trial else _time_messages(endpoint)
    )
    if endpoint.rank == 0:
        sys.stdout.buffer.write(protocol.encode({**result, "idle": True}))
        sys.stdout.flush()
    while True:
        time.sleep(0.01)
        endpoint.drain()


if __name__ == "__main__":
    _main(json.loads(sys.argv[1]))
