"""The TDS trees as Searchers. With one rank they run in the engine's own process."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, ClassVar

from cython_ext import Move, TranspositionTable
from searchers.communicator import Communicator, Distributed, NullCommunicator
from searchers.limits import Line
from searchers.options import Spin
from searchers.policy import WithPolicy
from searchers.tds.loop import RankLoop
from searchers.tds.uct._handlers import Plan, TreeRank
from searchers.tds.uct._store import Store
from searchers.tds.uct.schedule import Schedule
from searchers.thread import SearchThread
from searchers.tree.mix import OPTIONS, Mix, with_settings
from searchers.tree.presets import FIXED_DEPTH_HYBRID, DepthFirstUct, Uct
from searchers.tree.reading import preference, score_of
from searchers.tree.searcher import depth_after, nodes_for
from searchers.tree.shogi_game import Shogi

_REPORT_MS = 20.0


class TdsUct(WithPolicy, Distributed):
    """Every playout is reported to the root."""

    name = "tds-uct"
    mix: ClassVar[Mix] = Uct.mix
    options = (
        *(option for option in OPTIONS if option.name in ("TreeLeaf", "TreeC", "TreePlayoutDepth", "TreeLeafDepth")),
        Spin("JobsPerRank", Schedule().jobs_per_rank, 1, 100, about="The most jobs in flight in a [TDS tree](tds.md)."),
    )
    schedule: ClassVar[Schedule] = Schedule()
    _hash_parts = 8

    @classmethod
    def _check(cls, settings: Mapping[str, Any]) -> None:
        with_settings(cls.mix, settings)

    @property
    def _scores_by_evaluation(self) -> bool:
        return with_settings(self.mix, self.settings)._scores_by_evaluation

    def init(self) -> None:
        self._store: Store | None = None
        self._table: TranspositionTable | None = None

    def clear(self) -> None:
        self._game = Shogi(self._move_policy)
        if self._store:
            self._store.clear()

    def think(self, main: SearchThread) -> Move:
        return self.think_as_rank(main, NullCommunicator())

    def think_as_rank(self, main: SearchThread, communicator: Communicator) -> Move:
        root_moves = self._game.attach(main)
        mix, schedule = (
            with_settings(self.mix, self.settings),
            self.schedule._replace(jobs_per_rank=self.settings["JobsPerRank"]),
        )
        plan, seed = Plan(self._game, mix, communicator.ranks, schedule), hash((main.limits.seed, main.root_pos.key))
        rank = TreeRank(plan, communicator.rank, self._store_beside(main.table), seed)
        loop = RankLoop(rank, communicator, main.should_stop, nodes_for(main.limits.depth) // communicator.ranks)
        if rank.number:
            loop.serve()
            return main.root_moves[0]
        rank.set_root(root_moves)
        return _run_root(main, rank, loop, mix.backup == "minimax")

    def _store_beside(self, table: TranspositionTable) -> Store:
        if not self._store or self._table is not table:
            self._table, self._store = table, None
            self._store = Store((table.megabytes << 20) // table.parts * (table.parts - 1))
        return self._store


class TdsDepthFirstUct(TdsUct):
    """A job climbs only as far as it must."""

    name = "tds-df-uct"
    mix = DepthFirstUct.mix


class TdsHybrid(TdsUct):
    """With searching leaves, the policy cut-off and minimax backup."""

    name = "tds-hybrid"
    mix = FIXED_DEPTH_HYBRID
    # Its values lie close together, and a whole loss would scatter the jobs.
    schedule = Schedule(virtual_loss=0.1)


def _run_root(main: SearchThread, rank: TreeRank, loop: RankLoop, by_value: bool) -> Move:
    """The move comes from what the root knows when the time is up. No job is called home."""
    next_report, pvs = _REPORT_MS, dict[Move, tuple[Move, ...]]()

    def report() -> Move:
        stats = rank.root_stats()
        best: list[Move] = sorted(stats, key=lambda move: -preference(stats[move], by_value))[: main.limits.multipv]
        for move in best:
            rank.request_pv(move)
        pvs.update(rank.received_pvs())
        depth = depth_after(rank.nodes * rank.ranks, main.limits.depth)
        tried = [move for move in best if stats[move].visits or stats[move].proof is not None]
        if tried[:1] == best[:1]:
            seldepth = max(1, rank.deepest)
            main.report(*(Line(pvs.get(move, (move,)), score_of(stats[move]), depth, seldepth) for move in tried))
        return best[0]

    while not (rank.is_proven or loop.is_over):
        elapsed = main.elapsed_ms
        if elapsed >= (main.limits.optimum_ms or math.inf):
            break
        # The clock starts again at `ponderhit`.
        if not 0 < next_report - elapsed <= _REPORT_MS:
            next_report = elapsed + _REPORT_MS
            report()
        loop.step()
    return report()
