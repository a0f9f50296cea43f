"""A tree with a root mate search by df-pn. Checks that give pieces away look bad to a tree until the very mate."""

from __future__ import annotations

import math

from cython_ext import Move
from searchers.dfpn import MateSolver
from searchers.limits import MATE, Limits, Line
from searchers.thread import SearchThread
from searchers.tree._walker import Walker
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
        pv, self.visits = self._mate(main), {}
        self._mates = [Line(pv, MATE - len(pv), min(len(pv), main.limits.depth or len(pv)), len(pv))] if pv else []
        if pv:
            main.report(*self._mates)
        return pv[0] if pv and main.limits.multipv == 1 else super().think(main)

    def _lines(self, main: SearchThread, walker: Walker, *, is_last: bool = False) -> list[Line]:
        """With MultiPV, the tree supplies the lines beside the solver's mate."""
        lines = [*self._mates, *super()._lines(main, walker, is_last=is_last)]
        if self._mates:
            others = [line for line in lines if line.pv[0] != lines[0].pv[0]]
            lines = sorted([lines[0], *others], key=lambda line: -line.score)
        return lines[: main.limits.multipv]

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
