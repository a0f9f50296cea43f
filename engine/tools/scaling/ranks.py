"""What `mpiexec` starts for `kodachi scaling`: one trial, or the timing of letters, through the engine's own Post."""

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
from searchers.tds._rank import Rank
from searchers.tds._store import Store
from searchers.tds.rounds import LETTERS_A_ROUND, NAP_SECONDS, Rounds

_SMALL, _LARGE = bytes(200), bytes(4200)
_REPEATS = 300


class _Hand(RankCommunicator):
    """It keeps the messages that are no letters, by tag."""

    def __init__(self, transport: MpiTransport) -> None:
        super().__init__(transport)
        self.notes: dict[int, list[bytes]] = {COMMAND: [], STOP: [], DONE: []}

    def note(self, tag: int, content: object = None) -> None:
        """From rank 0 to all the others, or from one of them to rank 0."""
        for rank in (0,) if self.rank else range(1, self.ranks):
            self._transport.send(rank, tag, json.dumps(content).encode())

    def await_notes(self, tag: int) -> list[Any]:
        while len(self.notes[tag]) < (1 if self.rank else self.ranks - 1):
            time.sleep(NAP_SECONDS)
            self.drain()
        notes, self.notes[tag] = self.notes[tag], []
        return [*map(json.loads, notes)]

    def await_letters(self, count: int) -> None:
        while count := count - len(self.receive(count)):
            # The other rank may need this very core.
            if hasattr(os, "sched_yield"):
                os.sched_yield()

    def _on_control(self, envelope: Envelope) -> None:
        self.notes[envelope.tag].append(envelope.data)


def _search(hand: _Hand, trial: Trial) -> dict[str, Any]:
    rank = Rank(trial.plan(real=True), hand.rank, Store(trial.store_size), trial.seed)
    rounds = Rounds(rank, hand)
    if hand.rank:
        hand.note(DONE)
        while not hand.notes[STOP]:
            rounds.make_one()
        counts = [rank.playouts, rank.reports]
        rank.recall()
        while not hand.notes[COMMAND]:
            rounds.make_one()
        hand.note(DONE, [*counts, rank.playouts, *rank.store.audit()])
        return {}

    hand.await_notes(DONE)
    deadline = now() + trial.seconds
    rank.plant()
    while now() < deadline:
        rounds.make_one()
    known, answered, counts = root_visits(rank), now(), [rank.playouts, rank.reports]
    hand.note(STOP)
    rank.recall()
    while rank.jobs_out:
        rounds.make_one()
    delays = [answered - deadline, now() - answered]
    hand.note(COMMAND)
    ranks = [[*counts, rank.playouts, *rank.store.audit()], *hand.await_notes(DONE)]
    return {"known": known, "gathered": root_visits(rank), "delays": delays, "ranks": ranks}


def _time_letters(hand: _Hand) -> dict[str, Any]:
    """On two ranks. The latency is a whole one-way trip, so it counts the sending and receiving a second time."""
    other, trips, sends, receipts, naps = 1 - hand.rank, {_SMALL: list[float](), _LARGE: []}, [], [], []
    for letter, times in trips.items():
        for _ in range(_REPEATS):
            began = now()
            hand.await_letters(hand.rank)
            hand.send([(other, letter)])
            hand.await_letters(other)
            times.append((now() - began) / 2)
    for _ in range(_REPEATS):
        began = now()
        hand.send([(other, _SMALL)] * LETTERS_A_ROUND)
        sent = now()
        time.sleep(NAP_SECONDS)
        woken = now()
        hand.await_letters(LETTERS_A_ROUND)
        receipts.append((now() - woken) / LETTERS_A_ROUND)
        sends.append((sent - began) / LETTERS_A_ROUND)
        naps.append(woken - sent)
    small, large = map(median, trips.values())
    byte = max(0, large - small) / (len(_LARGE) - len(_SMALL))
    return {"send": median(sends), "receive": median(receipts), "latency": small, "byte": byte, "nap": median(naps)}


def _main(terms: list[Any]) -> None:
    hand = _Hand(MpiTransport())
    if hand.rank == 0:
        # The job ends when the command that started it has gone.
        threading.Thread(target=lambda: (sys.stdin.buffer.read(), os._exit(1)), daemon=True).start()
    result = _search(hand, Trial(*terms)) if terms else _time_letters(hand)
    if hand.rank == 0:
        sys.stdout.buffer.write(protocol.encode({**result, "idle": True}))
        sys.stdout.flush()
    while True:
        time.sleep(0.01)
        hand.drain()


if __name__ == "__main__":
    _main(json.loads(sys.argv[1]))
