"""One search on a P-game tree: its settings and its result. Times are in seconds."""

from __future__ import annotations

from typing import NamedTuple

from searchers.tds.uct import Plan, Schedule, Store, TreeRank
from searchers.tds.uct.searcher import TdsDepthFirstUct, TdsUct
from searchers.tree import PGame

MIXES = {searcher.name: searcher.mix for searcher in (TdsUct, TdsDepthFirstUct)}
# Those of the published comparison of df-UCT with UCT.
_DEPTHS = {8: 30, 40: 20, 150: 10}
_BYTES_A_PLAYOUT = 400


class Costs(NamedTuple):
    playout: float
    handling: float
    """Of a job at one node, going down or up."""
    send: float
    receive: float
    latency: float
    byte: float
    poll: float
    """An idle rank's sleep between two polls."""


class Trial(NamedTuple):
    searcher: str
    branching: int
    ranks: int
    playout: float
    seconds: float
    schedule: Schedule = Schedule()
    seed: int = 1
    planted: bool = False

    def game(self) -> PGame:
        depth = _DEPTHS[min(_DEPTHS, key=lambda branching: abs(branching - self.branching))]
        return PGame(self.branching, depth, self.seed, planted=self.planted)

    def plan(self, *, real: bool) -> Plan:
        mix, drawn_out = MIXES[self.searcher], self.playout if real else 0
        return Plan(self.game(), mix, self.ranks, self.schedule, drawn_out)

    def rank(self, plan: Plan, number: int) -> TreeRank:
        return TreeRank(plan, number, Store(self.store_size), self.seed)

    @property
    def store_size(self) -> int:
        """For one rank, and ample."""
        share = self.schedule.ranks_per_home if self.ranks >= 2 * self.schedule.ranks_per_home else 1
        return round(self.seconds / self.playout * _BYTES_A_PLAYOUT * share) + (1 << 16)


class Result(NamedTuple):
    trial: Trial
    is_simulated: bool
    known: float
    """Playouts that the root knows of at the deadline. The others do not count."""
    freshness: float
    """Their share of all playouts."""
    reports: list[int]
    """Handled by each rank."""
    reports_a_playout: float
    answer: float
    """From the deadline to the move."""
    gathering: float
    """What it would take to call every job home."""

    @property
    def speed_up(self) -> float:
        """Over a sequential search that does nothing but play out."""
        return self.known * self.trial.playout / (self.trial.seconds + self.answer)


def root_visits(rank: TreeRank) -> int:
    return sum(stats.visits for stats in rank.root_stats().values())
