"""The solver as `go mate` runs it, on all threads. They share the table, and the first to finish stops the rest."""

from __future__ import annotations

import contextlib
import math

from cython_ext import Move
from searchers.contract import Searcher
from searchers.dfpn._line import mating_lines
from searchers.dfpn._prover import Prover, Undecided
from searchers.dfpn._table import ProofTable
from searchers.limits import MATE, Line
from searchers.options import Check, Spin
from searchers.thread import SearchThread


class MateSearcher(Searcher):
    """It plays no games, so it is not registered. What it finds is in `best` and `disproven`, at any moment.

    The score of a mate that may not be the shortest is a lower bound.
    """

    # With a blank in it, no plug-in can have this name.
    name = "mate solver"
    options = (
        Check("ShortestMate", False, about="`go mate` searches on for the shortest mate, while it has time."),
        Spin("MateShorteningTime", 2000, 0, 3_600_000, about="In ms. Otherwise it shortens its first mate this long."),
    )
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
            seconds = math.inf if self.settings["ShortestMate"] else self.settings["MateShorteningTime"] / 1000
            for line, is_shortest in mating_lines(prover, seconds_to_shorten=seconds):
                found = Line(line, MATE - len(line), len(line), bound="exact" if is_shortest else "lower")
                self.best = max(found, self.best or found, key=lambda best: (best.score, best.bound == "exact"))
            self.disproven = not line
            prover.stop_all()
