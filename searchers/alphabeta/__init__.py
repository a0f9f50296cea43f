"""Alpha-beta with Lazy SMP: every thread searches the whole tree, and they meet only in the table.

Read `_deepening.pyx` for the root, `_search.pyx` for a node, and `_quiescence.pyx` for the leaves.
"""

from __future__ import annotations

from functools import partial

from cython_ext import Move, TranspositionTable
from searchers.alphabeta._deepening import Deepener
from searchers.alphabeta._gossip import Gossip, hear
from searchers.communicator import Communicator, Distributed, polling
from searchers.thread import SearchThread

# If every rank told every other, the letters would grow with the square of their number.
_LISTENERS = 16


class AlphaBeta(Distributed):
    name = "alphabeta"

    # Without pruning, reductions, extensions and quiescence, the scores are exactly those of minimax.
    _selective = True
    _gossip: Gossip | None = None

    def __init__(self) -> None:
        self._deepeners: dict[int, Deepener] = {}

    def clear(self) -> None:
        self._deepeners = {}

    def search(self, thread: SearchThread) -> None:
        # Each thread keeps its history from move to move.
        if thread.thread_id not in self._deepeners:
            self._deepeners[thread.thread_id] = Deepener(self._selective)
        self._deepeners[thread.thread_id].run(thread, self._gossip)

    def _think_with(self, main: SearchThread, communicator: Communicator) -> Move:
        self._gossip = Gossip()
        with polling(partial(_exchange, self._gossip, main.table, communicator)):
            return self.think(main)


def _exchange(gossip: Gossip, table: TranspositionTable, communicator: Communicator) -> None:
    if letter := gossip.letter():
        communicator.send(
            ((communicator.rank - step) % communicator.ranks, letter)
            for step in range(1, min(communicator.ranks, 1 + _LISTENERS))
        )
    for rumours in communicator.receive(4 * _LISTENERS):
        hear(table, rumours)
