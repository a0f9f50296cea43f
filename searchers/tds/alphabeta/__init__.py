"""TDSAB (Kishimoto and Schaeffer, 2002): MTD(f) with Young Brothers Wait, on TDS.

`mtdf.py` is the root, and `_handlers.pyx` one of its null-window passes.
"""

from __future__ import annotations

from cython_ext import Move
from searchers.alphabeta import Deepener
from searchers.communicator import Communicator, Distributed, NullCommunicator
from searchers.policy import WithPolicy
from searchers.tds.alphabeta._handlers import AlphaBetaRank
from searchers.tds.alphabeta.mtdf import deepen
from searchers.tds.loop import RankLoop
from searchers.thread import SearchThread

__all__ = ["AlphaBetaRank", "TdsAlphaBeta", "deepen"]


class TdsAlphaBeta(WithPolicy, Distributed):
    name = "tds-alphabeta"

    # As AlphaBeta's: without it, the scores are exactly those of minimax.
    _selective = True

    def clear(self) -> None:
        self._deepener = Deepener(self._selective, self._move_policy)

    def think(self, main: SearchThread) -> Move:
        return self.think_as_rank(main, NullCommunicator())

    def think_as_rank(self, main: SearchThread, communicator: Communicator) -> Move:
        rank = AlphaBetaRank(self._deepener, main, communicator.rank, communicator.ranks)
        loop = RankLoop(rank, communicator, main.should_stop)
        if rank.number:
            loop.serve()
            return main.root_moves[0]
        return deepen(rank, main, loop.finish_round)
