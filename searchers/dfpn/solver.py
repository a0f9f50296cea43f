"""The solver for programs and searchers, on the thread that calls it."""

from __future__ import annotations

import contextlib
import math
from operator import index
from typing import NamedTuple

from cython_ext import Move, Position
from searchers.dfpn._line import mating_lines
from searchers.dfpn._prover import LONGEST_MATE, Prover, Undecided
from searchers.dfpn._table import ProofTable
from searchers.thread import SearchThread


class Solution(NamedTuple):
    """`mate` is None when the search ended undecided. `line` is empty unless there is a mate."""

    mate: bool | None
    line: tuple[Move, ...]
    nodes: int


class MateSolver:
    """Keep one for each thread. Raises MemoryError when `megabytes` cannot be had."""

    def __init__(self, megabytes: int = 16) -> None:
        self._table = ProofTable(index(megabytes) << 20)
        self._prover = Prover(self._table)

    def solve(
        self, position: Position, nodes: int, *, shortest: bool = False, thread: SearchThread | None = None
    ) -> Solution:
        """Can the side to move mate by checks alone? With a `thread`, its limits hold too and it counts the nodes."""
        return self._solve(position, nodes, shortest, thread, LONGEST_MATE)

    def _solve(
        self, position: Position, nodes: int, shortest: bool, thread: SearchThread | None, plies: int
    ) -> Solution:
        mate, line = None, tuple[Move, ...]()
        with self._prover.set_up(position, nodes, thread), contextlib.suppress(Undecided):
            self._table.reset(shared=False)
            for found, _ in mating_lines(self._prover, seconds_to_shorten=math.inf if shortest else 0, plies=plies):
                mate, line = True, found
            mate = bool(line)
        return Solution(mate, line, self._prover.nodes)


class BoundedMateSolver(MateSolver):
    def solve_within(self, position: Position, nodes: int, plies: int) -> Solution:
        """As short a mate as the nodes allow, of at most `plies`, which is odd."""
        return self._solve(position, nodes, True, None, min(plies, LONGEST_MATE))
