"""The solver as `go mate` runs it, on all threads. They share the table, and the first to finish stops the rest."""

from __future__ import annotations

import contextlib

from cython_ext import Move
from searchers.contract import Searcher
from searchers.dfpn._line import mating_lines
from searchers.dfpn._prover import Prover, Undecided
from searchers.dfpn._table import ProofTable
from searchers.limits import MATE, Line
from searchers.options import Check
from searchers.thread import SearchThread


class MateSearcher(Searcher):
    """It plays no games, so it is not registered. What it finds is in `best` and `disproven`, at any moment."""

    # With a blank in it, no plug-in can have this name.
    name = "mate solver"
    options = (Check("ShortestMate", False, about="`go mate` searches on for the shortest mate."),)
    _hash_parts = 64

    def init(self) -> None:
        self._table: ProofTable | None = None
        self._provers: dict[int, Prover] = {}
        self.clear()

    def clear(self) -> None:
        self.best: Line | None = None
        self.disproven = False

    def hashfull(self) -> int:
        return self._table.hashfull() if self._table else 0

    def think(self, main: SearchThread) -> Move:
        share = (main.table.megabytes << 20) // self._hash_parts * (self._hash_parts - 1)
        self._table = self._table or ProofTable(share)
        self._table.reset(shared=main.thread_count > 1)
        return super().think(main)

    def search(self, thread: SearchThread) -> None:
        assert self._table
        prover = self._provers[thread.thread_id] = self._provers.get(thread.thread_id) or Prover(self._table)
        with prover.set_up(thread.root_pos, None, thread), contextlib.suppress(Undecided):
            line: tuple[Move, ...] = ()
            for line in mating_lines(prover, shortest=self.settings["ShortestMate"]):
                if not self.best or len(line) <= len(self.best.pv):
                    self.best = Line(line, MATE - len(line), len(line))
            self.disproven = not line
            prover.stop_all()
