"""The Engine's own small alpha-beta search, for when the searcher has given no score, or no move, that it can use."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from cython_ext import Evaluation, Move, Position, TranspositionTable
from searchers import Limits, Line, Searcher
from searchers.alphabeta import AlphaBeta
from searchers.registry import create
from searchers.search import SharedState, new_search

_MEGABYTES = 2


class QuickSearch:
    """It runs on the Engine's thread, and needs none of the set-up that may still be under way."""

    def __init__(self) -> None:
        self._searcher: Searcher = create(AlphaBeta, {})
        self.table = TranspositionTable(_MEGABYTES)
        self.nodes = 0  # of all its searches
        self._stored_for: tuple[object, ...] = ()

    def clear(self) -> None:
        self._searcher.clear()
        self.table.clear()

    def run(
        self,
        position: Position,
        moves: Sequence[Move],
        evaluation: Evaluation,
        limits: Limits,
        *,
        table: TranspositionTable | None = None,
        on_start: Callable[[SharedState], object] = lambda _: None,
    ) -> tuple[Line, ...]:
        """At least one line, and each exact: if the limits allow no iteration, it makes one of depth 1 all the same."""
        if self._stored_for != (evaluation, position.rules):
            self._stored_for = (evaluation, position.rules)
            self.table.clear()
        reports: list[tuple[Line, ...]] = []
        table = table or self.table
        shared = new_search(position, limits, table, evaluation, root_moves=moves, on_lines=reports.append)
        on_start(shared)
        self._searcher.think(shared.thread(0))
        self.nodes += shared.nodes
        exact = [lines for lines in reports if lines[0].bound == "exact"]
        return exact[-1] if exact else self.run(position, moves, evaluation, Limits(depth=1), table=table)
