"""Alpha-beta with Lazy SMP: every thread searches the whole tree, and they share only the transposition table (TT).

Read `_deepening.pyx` for the root, `_search.pyx` for a node, and `_quiescence.pyx` for the leaves. The techniques
go by the names that they have in Stockfish. The Chess Programming Wiki describes those that cite no paper.
"""

from __future__ import annotations

from functools import partial

from cython_ext import Move, TranspositionTable
from searchers.alphabeta._deepening import Deepener
from searchers.alphabeta._tt_sharing import TTOutbox, store_shared
from searchers.communicator import Communicator, Distributed, polling
from searchers.policy import WithPolicy
from searchers.thread import SearchThread

__all__ = ["AlphaBeta", "Deepener"]

# If every rank sent to every other, the messages would grow with the square of their number.
_MAX_PEERS = 16


class AlphaBeta(WithPolicy, Distributed):
    name = "alphabeta"

    # Without pruning, reductions, extensions and quiescence, the scores are exactly those of minimax.
    _selective = True
    _outbox: TTOutbox | None = None

    def __init__(self) -> None:
        self._deepeners: dict[int, Deepener] = {}

    def clear(self) -> None:
        self._deepeners = {}

    def search(self, thread: SearchThread) -> None:
        # Each thread keeps its histories from move to move.
        if thread.thread_id not in self._deepeners:
            self._deepeners[thread.thread_id] = Deepener(self._selective, self._move_policy)
        self._deepeners[thread.thread_id].run(thread, self._outbox)

    def think_as_rank(self, main: SearchThread, communicator: Communicator) -> Move:
        self._outbox = TTOutbox(communicator.rank, communicator.ranks)
        with polling(partial(_share_entries, self._outbox, main.table, communicator)):
            return self.think(main)


def _share_entries(outbox: TTOutbox, table: TranspositionTable, communicator: Communicator) -> None:
    rank, ranks = communicator.rank, communicator.ranks
    if message := outbox.take_message():
        communicator.send(((rank - step) % ranks, message) for step in range(1, min(ranks, 1 + _MAX_PEERS)))
    for received in communicator.receive(4 * _MAX_PEERS):
        store_shared(table, received)
