"""The tree as a Searcher: its threads, its clock and its reports."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any, ClassVar

from cython_ext import Move, TranspositionTable
from searchers.communicator import Communicator, Distributed, polling
from searchers.limits import Line
from searchers.options import Check
from searchers.policy import WithPolicy
from searchers.thread import SearchThread
from searchers.tree._game import Game
from searchers.tree._hooks import Hooks
from searchers.tree._nodes import Tree
from searchers.tree._walker import Walker
from searchers.tree.mix import OPTIONS, Mix, with_settings
from searchers.tree.reading import EdgeStats, main_line, root_moves, root_stats, score_of
from searchers.tree.root_choice import add_noise, ranked, with_drawn_first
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
    options = (*OPTIONS, Check("TreeShowVisits", False, about="End a search with the visits of each root move."))
    visits: Mapping[Move, int] = MappingProxyType({})
    """Of each root move, after the last search."""

    _hash_parts = 8
    _root_merger: RootMerger | None = None
    _report_ms: float = _REPORT_MS

    @classmethod
    def _check(cls, settings: Mapping[str, Any]) -> None:
        with_settings(cls.mix, settings)

    @property
    def _runs_model(self) -> bool:
        return self._model is not None and self._mix.network is self._model

    @property
    def _scores_by_evaluation(self) -> bool:
        return self._mix._scores_by_evaluation

    def _running_hook(self) -> tuple[str, bool] | None:
        # It may be hanging in a subclass's `clear`, before there are any.
        running = [found for hooks in list(getattr(self, "_hooks", {}).values()) if (found := hooks.running_hook())]
        return max(running, key=lambda found: found[1], default=None)

    def _chosen_mix(self) -> Mix:
        mix = with_settings(self.mix, self.settings)
        takes_model = self._model is not None and mix.leaf == "network" and mix.network is None
        return replace(mix, network=self._model) if takes_model else mix

    def clear(self) -> None:
        self._mix = self._chosen_mix()
        _walker_class(self._mix)  # a slow import, better done before the clock runs
        self._games: dict[int, Shogi] = {}
        self._hooks: dict[int, Hooks] = {}
        self._trees: list[Tree] = []
        self._table: TranspositionTable | None = None
        self._rooted: list[Tree] = []

    def think(self, main: SearchThread) -> Move:
        self._make_trees(main)
        self._rooted, self.visits = [], {}
        walker = self._walker_for(main)
        try:
            main.start_workers()
            self._run_main(main, walker)
        finally:
            walker.finish()
            main.stop_workers()
        if lines := self._lines(main, walker, is_last=True):
            main.report(*lines)
        walker.hooks.raise_if_failed()
        self._count_visits(main, walker)
        return lines[0].pv[0] if lines else main.root_moves[0]

    def search(self, thread: SearchThread) -> None:
        walker = self._walker_for(thread)
        try:
            walker.walk(None, None)
        finally:
            walker.finish()
        walker.hooks.raise_if_failed()

    def think_as_rank(self, main: SearchThread, communicator: Communicator) -> Move:
        # With a leaf that is not random, ranks that explored alike would all grow the same tree.
        mix = self._chosen_mix()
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

    def _game_for(self, thread: SearchThread) -> tuple[Shogi, Hooks]:
        """They are kept from move to move."""
        if thread.thread_id not in self._games:
            self._games[thread.thread_id] = Shogi(self._move_policy)
            self._hooks[thread.thread_id] = Hooks(self._mix)
        return self._games[thread.thread_id], self._hooks[thread.thread_id]

    def _walker_for(self, thread: SearchThread) -> Walker:
        game, hooks = self._game_for(thread)
        moves = game.attach(thread)
        shares_tree = thread.thread_count > len(self._trees)
        tree = self._trees[0 if shares_tree else thread.thread_id]
        walker = new_walker(tree, game, self._mix, _seed_of(thread), hooks, shares_tree)
        if thread.is_main or not shares_tree:
            walker.set_root(moves, thread.limits.multipv)
            add_noise(walker, self._mix, _seed_of(thread))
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

    def _root_stats(self) -> Sequence[EdgeStats]:
        trees = map(root_stats, tuple(self._rooted))
        stats = [merged(each) for each in zip(*trees, strict=True)]
        return self._root_merger.merge(stats) if self._root_merger else stats

    def _count_visits(self, main: SearchThread, walker: Walker) -> None:
        visits = zip(root_moves(walker), (each.visits for each in self._root_stats()), strict=True)
        self.visits = dict(sorted(visits, key=lambda pair: -pair[1]))
        if self.settings.get("TreeShowVisits"):
            main.info("visits " + " ".join(f"{move} {count}" for move, count in self.visits.items() if count))

    def _lines(self, main: SearchThread, walker: Walker, *, is_last: bool = False) -> list[Line]:
        stats, by_value = self._root_stats(), self._mix._chooses_by_value
        best = ranked(stats, by_value)
        best = (with_drawn_first(best, stats, self._mix, _seed_of(main)) if is_last else best)[: main.limits.multipv]
        # A proven loss says nothing of the position while other moves are untried.
        if best and (stats[best[0]].proof or 0) < 0 and any(each.proof is None for each in stats):
            return []
        depth = depth_after(walker.nodes, main.limits.depth)
        pvs = {index: tuple(main_line(walker, index, by_value)) for index in best}
        return [Line(pv, score_of(stats[index]), depth, max(len(pv), walker.deepest)) for index, pv in pvs.items()]


def new_walker(tree: Tree, game: Game, mix: Mix, seed: int, hooks: Hooks, shares_tree: bool = False) -> Walker:
    return _walker_class(mix)(tree, game, mix, seed, shares_tree, hooks)


def _walker_class(mix: Mix) -> type[Walker]:
    if mix.network is None:
        return Walker
    from searchers.tree._batch import BatchWalker  # which imports numpy

    return BatchWalker


def _seed_of(thread: SearchThread) -> int:
    return hash((thread.limits.seed, thread.root_pos.key, thread.thread_id))


def nodes_for(depth: int | None) -> int:
    return _NODES_AT_DEPTH_ZERO << min(depth or _MAX_DEPTH, _MAX_DEPTH)


def depth_after(nodes: int, limit: int | None) -> int:
    return min(max(1, (nodes // _NODES_AT_DEPTH_ZERO).bit_length() - 1), limit or _MAX_DEPTH)


def _time_left(main: SearchThread) -> float:
    optimum = main.limits.optimum_ms
    return math.inf if optimum is None else optimum - main.elapsed_ms
