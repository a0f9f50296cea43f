"""A rank's loop. The simulation of `kodachi scaling` keeps to the same order and the same constants."""

from __future__ import annotations

import time

from searchers.communicator import Communicator
from searchers.tds._rank import Rank

LETTERS_A_ROUND = 32
# An idle rank asks for letters again and again for the first, and then sleeps for the second between askings.
EAGER_SECONDS = 0.0002
NAP_SECONDS = 0.0001
_PLAY_MICROSECONDS = 50
_PLAY_MICROSECONDS_ALONE = 2000


class Rounds:
    def __init__(self, rank: Rank, communicator: Communicator, last_node: int = 1 << 62) -> None:
        self._rank = rank
        self._communicator = communicator
        self._last_node = max(1, last_node)
        self._microseconds = _PLAY_MICROSECONDS if communicator.ranks > 1 else _PLAY_MICROSECONDS_ALONE
        self._last_busy = time.perf_counter()
        self._has_lost_a_rank = False

    @property
    def are_over(self) -> bool:
        return self._has_lost_a_rank or self._rank.nodes >= self._last_node

    def resign(self) -> None:
        """The tree cannot do without any rank, so one that has reached its limit ends the search."""
        self._communicator.send([(0, b"")])

    def make_one(self) -> None:
        """Letters come first: each holds up a job that could be keeping another rank busy. Then a playout."""
        rank, communicator = self._rank, self._communicator
        letters = communicator.receive(LETTERS_A_ROUND)
        for letter in letters:
            rank.receive(letter)
            self._has_lost_a_rank |= not letter
        communicator.send(rank.letters())
        if len(letters) < LETTERS_A_ROUND and rank.play(self._microseconds, self._last_node):
            communicator.send(rank.letters())
        elif not letters:
            if time.perf_counter() - self._last_busy > EAGER_SECONDS:
                time.sleep(NAP_SECONDS)
            return
        self._last_busy = time.perf_counter()
