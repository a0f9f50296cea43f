"""Trials on simulated ranks: how fast they search, and how soon they find a planted move."""

from __future__ import annotations

from typing import NamedTuple

from engine.tools.scaling.trial import Costs, Result, Trial, root_visits
from searchers.tds.simulation import Simulation
from searchers.tds.uct import TreeRank

# A rank that has been idle sleeps this long between polls for an order.
NOTICE = 0.001
_SAMPLES = 60
_FIRST_SAMPLE = 1e-5
"""As a share of the trial's time; the samples are evenly spaced on a logarithmic scale."""


class PlantedRun(NamedTuple):
    """A search for a planted move."""

    samples: list[tuple[float, bool]]
    """At each time, whether it would have been played."""
    right_after_gathering: bool
    freshness: float

    @property
    def found_at(self) -> float:
        """From then on it was always right. If it never was, this is the end of the search."""
        wrong = [place for place, (_, right) in enumerate(self.samples[:-1]) if not right]
        return self.samples[-1 if not self.samples[-1][1] else wrong[-1] + 1 if wrong else 0][0]


def measure(trial: Trial, costs: Costs, simulated_seconds: float) -> Result:
    """Past `simulated_seconds`, the search is taken to go on at the rate of their second half."""
    short = trial._replace(seconds=min(trial.seconds, simulated_seconds))
    simulation, ranks = _start(short, costs)
    simulation.run_until(short.seconds / 2)
    half_known, half_played = root_visits(ranks[0]), sum(rank.playouts for rank in ranks)
    simulation.run_until(short.seconds)
    known = root_visits(ranks[0])
    playouts = max(1, sum(rank.playouts for rank in ranks))
    # A job that meets a proven node turns back without a playout, which is no speed-up.
    played = min(1, sum(rank.work_done for rank in ranks) / playouts)
    # While the root catches up, it hears of more playouts than are played.
    rest = min(known - half_known, playouts - half_played) * 2 * (trial.seconds / short.seconds - 1)
    reports = [rank.reports for rank in ranks]
    delays = (simulation.answer_delay(), _gather(simulation, ranks[0]))
    return Result(trial, True, (known + rest) * played, known / playouts, reports, sum(reports) / playouts, *delays)


def find_planted(trial: Trial, costs: Costs) -> PlantedRun:
    (simulation, ranks), planted = _start(trial, costs), trial.game().planted_move()
    root = ranks[0]

    def is_right() -> bool:
        stats = root.root_stats()
        return bool(max(stats, key=lambda move: (stats[move].visits, stats[move].value)) == planted)

    samples = []
    for sample in range(_SAMPLES, -1, -1):
        simulation.run_until(trial.seconds * _FIRST_SAMPLE ** (sample / _SAMPLES))
        samples.append((simulation.now, is_right()))
    freshness = root_visits(root) / max(1, sum(rank.playouts for rank in ranks))
    _gather(simulation, root)
    return PlantedRun(samples, is_right(), freshness)


def _start(trial: Trial, costs: Costs) -> tuple[Simulation, list[TreeRank]]:
    plan = trial.plan(real=False)
    ranks = [trial.rank(plan, number) for number in range(trial.ranks)]
    ranks[0].set_root()
    return Simulation(ranks, costs._asdict(), NOTICE), ranks


def _gather(simulation: Simulation, root: TreeRank) -> float:
    """Call every job home. Returns how long that takes."""
    began = simulation.now
    root.recall()
    simulation.finish_round()
    return simulation.now - began
