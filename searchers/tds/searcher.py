"""TDS as a Searcher. With one rank it runs in the engine's own process."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, ClassVar

from cython_ext import Move, TranspositionTable
from searchers.communicator import Communicator, Distributed, NullCommunicator
from searchers.limits import Line
from searchers.options import Spin
from searchers.tds._rank import Plan, Rank
from searchers.tds._store import Store
from searchers.tds.rounds import Rounds
from searchers.thread import SearchThread
from searchers.tree._reading import score_of, standing
from searchers.tree._shogi import Shogi
from searchers.tree.mix import OPTIONS, Mix
from searchers.tree.presets import DepthFirstUct, Uct
from searchers.tree.searcher import depth_after, nodes_for

JOBS_PER_RANK = 4
_REPORT_MS = 20.0


class TdsUct(Distributed):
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
        cls.mix._with_settings(settings)

    def init(self) -> None:
        self._store: Store | None = None
        self._table: TranspositionTable | None = None

    def clear(self) -> None:
        self._game = Shogi()

    def think(self, main: SearchThread) -> Move:
        return self._think_with(main, NullCommunicator())

    def _think_with(self, main: SearchThread, communicator: Communicator) -> Move:
        root_moves = self._game.attach(main)
        plan = Plan(
            self._game, self.mix._with_settings(self.settings), communicator.ranks, self.settings["JobsPerRank"]
        )
        rank = Rank(
            plan, communicator.rank, self._store_beside(main.table), hash((main.limits.seed, main.root_pos.key))
        )
        rounds = Rounds(rank, communicator, nodes_for(main.limits.depth) // communicator.ranks)
        if communicator.rank == 0:
            rank.plant(root_moves)
            return _lead(main, rank, rounds, communicator.ranks)
        while not (main.should_stop() or rounds.are_over):
            rounds.make_one()
        rounds.resign()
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


def _lead(main: SearchThread, rank: Rank, rounds: Rounds, ranks: int) -> Move:
    """The move comes from what the root knows when the time is up. No job is called home."""
    next_report, scouted = _REPORT_MS, dict[Move, tuple[Move, ...]]()

    def report() -> Move:
        figures = rank.root_figures()
        best: list[Move] = sorted(figures, key=lambda move: -standing(figures[move], False))[: main.limits.multipv]
        for move in best:
            rank.send_scout(move)
        scouted.update(rank.scouted_lines())
        depth = depth_after(rank.nodes * ranks, main.limits.depth)
        main.report(
            *(Line(scouted.get(move, (move,)), score_of(figures[move]), depth, max(1, rank.deepest)) for move in best)
        )
        return best[0]

    while not (rank.is_proven or rounds.are_over or main.should_stop()):
        elapsed = main.elapsed_ms
        if elapsed >= (main.limits.optimum_ms or math.inf):
            break
        # The clock starts again at `ponderhit`.
        if not 0 < next_report - elapsed <= _REPORT_MS:
            next_report = elapsed + _REPORT_MS
            report()
        rounds.make_one()
    return report()
