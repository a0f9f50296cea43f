"""The tree as a Searcher: its threads, its clock and its reports."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from cython_ext import Move, TranspositionTable
from searchers.communicator import Communicator, Distributed, polling
from searchers.limits import Line
from searchers.policy import WithPolicy
from searchers.thread import SearchThread
from searchers.tree._nodes import Tree
from searchers.tree._walker import Walker
from searchers.tree.mix import OPTIONS, Mix, with_settings
from searchers.tree.reading import EdgeStats, main_line, preference, root_stats, score_of
from searchers.tree.root_merge import RootMerger, merged
from searchers.tree.shogi_game import Shogi

_REPORT_MS = 50
_MERGE_MS = 15
_GOLDEN_RATIO = 1.618034
# A tree has no one depth. It reports depth d after this many nodes times 2 ** d, which is about what alpha-beta needs.
_NODES_AT_DEPTH_ZERO = 500
_MAX_DEPTH = 50


class TreeSearcher(WithPolicy, Distributed):
    """Subclass it with a `name` and a `mix`. The `Tree...` options override the mix part by part."""

    mix: ClassVar[Mix] = Mix()
    options = OPTIONS
    _hash_parts = 8
    _root_merger: RootMerger | None = None
    _report_ms: float = _REPORT_MS

    @classmethod
    def _check(cls, settings: Mapping[str, Any]) -> None:
        with_settings(cls.mix, settings)

    def clear(self) -> None:
        self._mix = with_settings(self.mix, self.settings)
        self._games: dict[int, Shogi] = {}
        self._trees: list[Tree] = []
        self._table: TranspositionTable | None = None
        self._rooted: list[Tree] = []

    def think(self, main: SearchThread) -> Move:
        self._make_trees(main)
        self._rooted = []
        walker = self._walker_for(main)
        try:
            main.start_workers()
            self._run_main(main, walker)
        finally:
            walker.finish()
            main.stop_workers()
        if lines := self._lines(main, walker):
            main.report(*lines)
        return lines[0].pv[0] if lines else main.root_moves[0]

    def search(self, thread: SearchThread) -> None:
        walker = self._walker_for(thread)
        try:
            walker.walk(None, None)
        finally:
            walker.finish()

    def think_as_rank(self, main: SearchThread, communicator: Communicator) -> Move:
        # With a leaf that is not random, ranks that explored alike would all grow the same tree.
        mix = with_settings(self.mix, self.settings)
        factor = 2 ** ((2 * communicator.rank * _GOLDEN_RATIO + 1) % 2 - 1)
        self._mix = replace(mix, c=min(max(mix.c * factor, 0.001), 100))
        self._root_merger = RootMerger(communicator)
        self._report_ms = max(_MERGE_MS if communicator.rank else _REPORT_MS, communicator.ranks)
        with polling(self._root_merger.exchange):
            return self.think(main)

    def _make_trees(self, main: SearchThread) -> None:
        """They are kept from move to move, and find their old nodes through the table."""
        count = main.thread_count if self._mix.threads == "separate" else 1
        if len(self._trees) != count or self._table is not main.table:
            table = self._table = main.table
            self._trees = self._rooted = []
            self._trees = [Tree(table, count) for _ in range(count)]

    def _walker_for(self, thread: SearchThread) -> Walker:
        if thread.thread_id not in self._games:
            self._games[thread.thread_id] = Shogi(self._move_policy)
        game = self._games[thread.thread_id]
        root_moves = game.attach(thread)
        shares_tree = thread.thread_count > len(self._trees)
        tree = self._trees[0 if shares_tree else thread.thread_id]
        seed = hash((thread.limits.seed, thread.root_pos.key, thread.thread_id))
        walker = Walker(tree, game, self._mix, seed, shares_tree)
        if thread.is_main or not shares_tree:
            walker.set_root(root_moves)
            self._rooted.append(tree)
        return walker

    def _run_main(self, main: SearchThread, walker: Walker) -> None:
        last_node = nodes_for(main.limits.depth)
        while walker.walk(None, min(self._report_ms, _time_left(main)), last_node):
            if walker.nodes >= last_node or _time_left(main) <= 0:
                return
            if lines := self._lines(main, walker):
                # Another thread's own tree may hold the proof.
                if (lines[0].mate or 0) > 0:
                    return
                main.report(*lines)

    def _lines(self, main: SearchThread, walker: Walker) -> list[Line]:
        trees = map(root_stats, tuple(self._rooted))
        stats: Sequence[EdgeStats] = [merged(each) for each in zip(*trees, strict=True)]
        if self._root_merger:
            stats = self._root_merger.merge(stats)
        by_value = self._mix._chooses_by_value
        tried = (index for index, each in enumerate(stats) if each.visits or each.proof is not None)
        best = sorted(tried, key=lambda index: -preference(stats[index], by_value))[: main.limits.multipv]
        # A proven loss says nothing of the position while other moves are untried.
        if best and (stats[best[0]].proof or 0) < 0 and any(each.proof is None for each in stats):
            return []
        depth = depth_after(walker.nodes, main.limits.depth)
        return [
            Line(tuple(main_line(walker, index, by_value)), score_of(stats[index]), depth, max(1, walker.deepest))
            for index in best
        ]


def nodes_for(depth: int | None) -> int:
    return _NODES_AT_DEPTH_ZERO << min(depth or _MAX_DEPTH, _MAX_DEPTH)


def depth_after(nodes: int, limit: int | None) -> int:
    return min(max(1, (nodes // _NODES_AT_DEPTH_ZERO).bit_length() - 1), limit or _MAX_DEPTH)


def _time_left(main: SearchThread) -> float:
    optimum = main.limits.optimum_ms
    return math.inf if optimum is None else optimum - main.elapsed_ms
