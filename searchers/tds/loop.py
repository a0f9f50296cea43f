"""A rank's loop, and its limits. `simulation.pyx` keeps to the same order and the same constants."""

from __future__ import annotations

import time
from collections.abc import Callable

from searchers.communicator import Communicator
from searchers.tds._rank import Rank

FinishRound = Callable[[], bool]
"""Drives the ranks until rank 0's round is over. False if the search has ended first."""

MESSAGES_PER_STEP = 32
# Once an idle rank has spun for a while, it sleeps this long between polls.
POLL_SECONDS = 0.0001


class RankLoop:
    """`should_stop` is the deadline. `last_node` is this rank's share of a node limit."""

    def __init__(
        self, rank: Rank, communicator: Communicator, should_stop: Callable[[], object], last_node: int = 1 << 62
    ) -> None:
        self._rank = rank
        self._communicator = communicator
        self._should_stop = should_stop
        self._last_node = max(1, last_node)
        self._last_busy = time.perf_counter()
        self._has_lost_a_rank = False

    @property
    def is_over(self) -> bool:
        return bool(self._has_lost_a_rank or self._rank.nodes >= self._last_node or self._should_stop())

    def serve(self) -> None:
        """For every rank but the first. A search cannot do without any, so one that reaches its limit ends it."""
        while not self.is_over:
            self.step()
        self._communicator.send([(0, b"")])

    def finish_round(self) -> bool:
        while not (self._rank.round_is_over or self.is_over):
            self.step()
        return self._rank.round_is_over

    def step(self) -> None:
        """Messages come first: each holds up a job that could be keeping another rank busy. Then a slice of work."""
        rank, communicator = self._rank, self._communicator
        messages = communicator.receive(MESSAGES_PER_STEP)
        for message in messages:
            rank.receive(message)
            self._has_lost_a_rank |= not message
        communicator.send(rank.messages())
        if len(messages) < MESSAGES_PER_STEP and not rank.round_is_over and rank.work_for(None, self._last_node):
            communicator.send(rank.messages())
        elif not messages:
            if time.perf_counter() - self._last_busy > rank.spin:
                time.sleep(POLL_SECONDS)
            return
        self._last_busy = time.perf_counter()
