"""A tree with a root mate search by df-pn. Checks that give pieces away look bad to a tree until the very mate."""

from __future__ import annotations

import math

from cython_ext import Move
from searchers.dfpn import MateSolver
from searchers.limits import MATE, Limits, Line
from searchers.thread import SearchThread
from searchers.tree.searcher import TreeSearcher, nodes_for

# These come to about an eighth of the move's time, if the solver needs them all.
_NODES_A_MILLISECOND = 100
_SHARE_OF_NODES = 16
_MAX_NODES = 200_000
_MEGABYTES = 4


class RootMateSearcher(TreeSearcher):
    def init(self) -> None:
        self._solver = MateSolver(_MEGABYTES)

    def clear(self) -> None:
        super().clear()
        self._first_met: dict[int, int] = {}

    def think(self, main: SearchThread) -> Move:
        if main.limits.multipv == 1 and (line := self._mate(main)):
            main.report(Line(line, MATE - len(line), min(len(line), main.limits.depth or len(line)), len(line)))
            return line[0]
        return super().think(main)

    def _mate(self, main: SearchThread) -> tuple[Move, ...]:
        position = main.root_pos
        # The solver does not know the game so far. If its mates have led round in a circle, the tree does.
        if self._first_met.setdefault(position.key, position.move_number) != position.move_number:
            return ()
        line = self._solver.solve(position, _budget(main.limits), shortest=True, thread=main).line
        is_in_time = position.move_number + len(line) - 1 <= (position.rules.max_moves or math.inf)
        return line if line and line[0] in main.root_moves and is_in_time else ()


def _budget(limits: Limits) -> int:
    milliseconds = limits.optimum_ms or limits.maximum_ms or math.inf
    nodes = min(limits.nodes or math.inf, nodes_for(limits.depth))
    return int(min(milliseconds * _NODES_A_MILLISECOND, nodes / _SHARE_OF_NODES, _MAX_NODES))
