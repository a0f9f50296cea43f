"""TDS as a Searcher. With one rank it runs in the engine's own process."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, ClassVar

from cython_ext import Move, TranspositionTable
from searchers.communicator import Communicator, Distributed, NullCommunicator
from searchers.limits import Line
from searchers.options import Spin
from searchers.policy import WithPolicy
from searchers.tds._rank import Plan, Rank
from searchers.tds._store import Store
from searchers.tds.loop import RankLoop
from searchers.thread import SearchThread
from searchers.tree.mix import OPTIONS, Mix, with_settings
from searchers.tree.presets import DepthFirstUct, Uct
from searchers.tree.reading import preference, score_of
from searchers.tree.searcher import depth_after, nodes_for
from searchers.tree.shogi_game import Shogi

JOBS_PER_RANK = 4
_REPORT_MS = 20.0


class TdsUct(WithPolicy, Distributed):
    """Every playout is reported to the root."""

    name = "tds-uct"
    mix: ClassVar[Mix] = Uct.mix
    options = (
        *(option for option in OPTIONS if option.name in ("TreeLeaf", "TreeC", "TreePlayoutDepth", "TreeLeafDepth")),
        Spin("JobsPerRank", JOBS_PER_RANK, 1, 100, about="The jobs in flight in a [TDS search](cluster.md)."),
    )
    _hash_parts = 8

    @classmethod
    def _check(cls, settings: Mapping[str, Any]) -> None:
        with_settings(cls.mix, settings)

    def init(self) -> None:
        self._store: Store | None = None
        self._table: TranspositionTable | None = None

    def clear(self) -> None:
        self._game = Shogi(self._move_policy)

    def think(self, main: SearchThread) -> Move:
        return self.think_as_rank(main, NullCommunicator())

    def think_as_rank(self, main: SearchThread, communicator: Communicator) -> Move:
        root_moves = self._game.attach(main)
        plan = Plan(
            self._game, with_settings(self.mix, self.settings), communicator.ranks, self.settings["JobsPerRank"]
        )
        rank = Rank(
            plan, communicator.rank, self._store_beside(main.table), hash((main.limits.seed, main.root_pos.key))
        )
        loop = RankLoop(rank, communicator, nodes_for(main.limits.depth) // communicator.ranks)
        if communicator.rank == 0:
            rank.set_root(root_moves)
            return _run_root(main, rank, loop, communicator.ranks)
        while not (main.should_stop() or loop.is_over):
            loop.run_round()
        loop.announce_stop()
        return main.root_moves[0]

    def _store_beside(self, table: TranspositionTable) -> Store:
        if not self._store or self._table is not table:
            self._table, self._store = table, None
            self._store = Store((table.megabytes << 20) // table.parts * (table.parts - 1))
        return self._store


class TdsDepthFirstUct(TdsUct):
    """A job climbs only as far as it must."""

    name = "tds-df-uct"
    mix = DepthFirstUct.mix


def _run_root(main: SearchThread, rank: Rank, loop: RankLoop, ranks: int) -> Move:
    """The move comes from what the root knows when the time is up. No job is called home."""
    next_report, pvs = _REPORT_MS, dict[Move, tuple[Move, ...]]()

    def report() -> Move:
        stats = rank.root_stats()
        best: list[Move] = sorted(stats, key=lambda move: -preference(stats[move], False))[: main.limits.multipv]
        for move in best:
            rank.request_pv(move)
        pvs.update(rank.received_pvs())
        depth = depth_after(rank.nodes * ranks, main.limits.depth)
        tried = [move for move in best if stats[move].visits or stats[move].proof is not None]
        if tried[:1] == best[:1]:
            seldepth = max(1, rank.deepest)
            main.report(*(Line(pvs.get(move, (move,)), score_of(stats[move]), depth, seldepth) for move in tried))
        return best[0]

    while not (rank.is_proven or loop.is_over or main.should_stop()):
        elapsed = main.elapsed_ms
        if elapsed >= (main.limits.optimum_ms or math.inf):
            break
        # The clock starts again at `ponderhit`.
        if not 0 < next_report - elapsed <= _REPORT_MS:
            next_report = elapsed + _REPORT_MS
            report()
        loop.run_round()
    return report()
