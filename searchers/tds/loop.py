"""A rank's loop. `simulation.pyx` keeps to the same order and the same constants."""

from __future__ import annotations

import time

from searchers.communicator import Communicator
from searchers.tds._rank import Rank

MESSAGES_PER_ROUND = 32
# An idle rank spins for the first, and then sleeps for the second between polls.
SPIN_SECONDS = 0.0002
POLL_SECONDS = 0.0001
_PLAY_MICROSECONDS = 50
_PLAY_MICROSECONDS_ALONE = 2000


class RankLoop:
    def __init__(self, rank: Rank, communicator: Communicator, last_node: int = 1 << 62) -> None:
        self._rank = rank
        self._communicator = communicator
        self._last_node = max(1, last_node)
        self._microseconds = _PLAY_MICROSECONDS if communicator.ranks > 1 else _PLAY_MICROSECONDS_ALONE
        self._last_busy = time.perf_counter()
        self._has_lost_a_rank = False

    @property
    def is_over(self) -> bool:
        return self._has_lost_a_rank or self._rank.nodes >= self._last_node

    def announce_stop(self) -> None:
        """The tree cannot do without any rank, so one that has reached its limit ends the search."""
        self._communicator.send([(0, b"")])

    def run_round(self) -> None:
        """Messages come first: each holds up a job that could be keeping another rank busy. Then a playout."""
        rank, communicator = self._rank, self._communicator
        messages = communicator.receive(MESSAGES_PER_ROUND)
        for message in messages:
            rank.receive(message)
            self._has_lost_a_rank |= not message
        communicator.send(rank.messages())
        if len(messages) < MESSAGES_PER_ROUND and rank.play(self._microseconds, self._last_node):
            communicator.send(rank.messages())
        elif not messages:
            if time.perf_counter() - self._last_busy > SPIN_SECONDS:
                time.sleep(POLL_SECONDS)
            return
        self._last_busy = time.perf_counter()
