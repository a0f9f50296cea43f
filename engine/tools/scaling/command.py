"""The command line of `kodachi scaling`, and its tables."""

from __future__ import annotations

import argparse
import math
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from statistics import mean, stdev

from engine.cluster.launch import ClusterError
from engine.core.options import MOST_RANKS
from engine.core.threads import CORES
from engine.tools import terminal
from engine.tools.files import write_atomically
from engine.tools.scaling import real, simulated
from engine.tools.scaling.families import alphabeta_rows, helpmate_rows
from engine.tools.scaling.plot import plot
from engine.tools.scaling.simulated import PlantedRun
from engine.tools.scaling.trial import MIXES, Costs, Result, Trial
from engine.tools.terminal import UserError, number, say
from searchers.score import CONFIDENCE_95
from searchers.tds.uct import Schedule
from searchers.tds.uct.searcher import TdsDepthFirstUct, TdsUct

_SECTIONS = ("speed", "planted", "gathering")
_OTHER_SECTIONS = {"helpmate": helpmate_rows, "alphabeta": alphabeta_rows}
_MOST_SIMULATED_RANKS = 100_000
_MESSAGE_COSTS = ("send", "receive", "latency", "byte", "poll")
# In microseconds: the measurements behind the figures in docs/tds.md.
_USUAL_COSTS = {"send": 1.1, "receive": 3.4, "latency": 6.1, "byte": 0.0001, "poll": 157}
_COST_ALIASES = {"nap": "poll"}
_MAX_PLAYOUTS = 20_000_000
_PLANTED_BRANCHING = 40
# Ranks need more playouts for the same answer. Gathering matters most before the answer is plain.
_WORK_ON_RANKS = 2
_WORK_BEFORE_GATHERING = 0.25


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="kodachi scaling", description="Measures and simulates TDS.")
    add, count, usual = parser.add_argument, number(int, 1, _MOST_SIMULATED_RANKS), Schedule()
    add("--ranks", type=count, nargs="+", default=[2, 150, 600, 1200], help="(default: 2 150 600 1200)")
    add("--real", type=number(int, 0, MOST_RANKS), default=CORES, help="run this many for real (the cores)")
    add("--host-file", type=Path, help="for the real ranks")
    add("--searchers", choices=list(MIXES), nargs="+", default=list(MIXES))
    add("--branching", type=number(int, 2, 600), nargs="+", default=[8, 40, 150], help="(default: 8 40 150)")
    add("--playout-ms", type=number(float, 0.01, 1000), default=1, help="(default: 1)")
    add("--jobs", type=number(int, 1, 100), default=usual.jobs_per_rank, help="a rank, at most (%(default)s)")
    add("--ranks-per-home", type=count, default=usual.ranks_per_home, metavar="N", help="1 for no split (%(default)s)")
    add("--virtual-loss", type=number(float, 0, 1), default=usual.virtual_loss, help="its size (%(default)s)")
    add("--lease", type=number(float, 0, 100), default=usual.lease, help="as a share of the visits (%(default)s)")
    add("--depth", type=number(int, 1, 30), default=20, help="of tds-alphabeta (%(default)s)")
    add("--seconds", type=number(float, 0.01, 3600), default=8, help="of a search (default: 8)")
    add("--simulate", type=number(int, 1000, _MAX_PLAYOUTS), default=1_000_000, metavar="PLAYOUTS",
        help="shorten a simulation to this many, and go on at its last rate (default: 1000000)")  # fmt: skip
    add("--trees", type=number(int, 2, 10_000), default=10, help="with a planted move (default: 10)")
    add("--horizon", type=number(int, 100, _MAX_PLAYOUTS // _WORK_ON_RANKS), default=400_000, metavar="PLAYOUTS",
        help="of a sequential search for the planted move (default: 400000)")  # fmt: skip
    add("--cost", type=terminal.name_and_value, action="append", default=[], metavar="NAME=MICROSECONDS",
        help=f"state one instead of measuring it: handling, {', '.join(_MESSAGE_COSTS)}")  # fmt: skip
    add("--only", choices=[*_SECTIONS, *_OTHER_SECTIONS], nargs="+", default=_SECTIONS, help="(the first three)")
    add("--out", type=Path, default=Path("scaling.svg"), help="the plot (default: scaling.svg)")
    flags = parser.parse_args(arguments)
    return terminal.run("scaling", lambda: _Study(flags).run())


class _Study:
    def __init__(self, flags: argparse.Namespace) -> None:
        self._flags = flags
        self._ranks = sorted({*flags.ranks})
        self._playout = flags.playout_ms / 1000
        self._stated = dict(map(_stated_cost, flags.cost))
        self._costs: dict[int, Costs] = {}
        if not flags.out.absolute().parent.is_dir() or flags.out.is_dir():
            raise UserError(f"{flags.out} cannot be written")

    def run(self) -> None:
        only = self._flags.only
        try:
            self._find_costs()
            results = self._speed() if "speed" in only else []
            for name in filter(only.__contains__, _OTHER_SECTIONS):
                for row in _OTHER_SECTIONS[name](self._flags, self._costs[_PLANTED_BRANCHING]):
                    say(row)
        except ClusterError as error:
            raise UserError(f"{error}. With --real 0 it only simulates") from None
        runs = self._planted() if "planted" in only else {}
        if "gathering" in only:
            self._gathering()
        if results or runs:
            write_atomically(self._flags.out, plot(results, runs))
            say(f"\nThe plot is in {self._flags.out}")

    def _find_costs(self) -> None:
        measured = {} if self._stated.keys() >= {*_MESSAGE_COSTS} else self._message_costs()
        say(f"Costs for the simulation, in microseconds; stated: {', '.join(['playout', *self._stated])}")
        say("branching" + "".join(f"{name:>10}" for name in Costs._fields))
        for branching in sorted({*self._flags.branching, _PLANTED_BRANCHING}):
            handling = 0 if "handling" in self._stated else real.handling_cost(branching)
            known = {"playout": self._playout, "handling": handling, **measured, **self._stated}
            self._costs[branching] = Costs(**known)
            say(f"{branching:9}" + "".join(f"{cost * 1e6:10.4g}" for cost in self._costs[branching]))

    def _message_costs(self) -> dict[str, float]:
        try:
            return real.message_costs(self._flags.host_file)
        except ClusterError as error:
            if self._flags.real:
                raise
            terminal.warn(
                f"{error}. Messages cannot be timed, so they cost what they do in one machine's shared memory"
            )
            return {name: microseconds / 1e6 for name, microseconds in _USUAL_COSTS.items()}

    def _trial(self, searcher: str, branching: int, ranks: int, seconds: float) -> Trial:
        flags = self._flags
        schedule = Schedule(flags.jobs, flags.ranks_per_home, virtual_loss=flags.virtual_loss, lease=flags.lease)
        return Trial(searcher, branching, ranks, self._playout, seconds, schedule)

    def _speed(self) -> list[Result]:
        flags, results = self._flags, []
        say(f"\nA search of {flags.seconds:g} s. Only playouts that have reached the root count.")
        say(
            "kind       searcher    branching  ranks  speed-up  at root  reports a playout  busiest/average"
            "  move ms  gathering ms"
        )
        points = list(product(flags.searchers, flags.branching, self._ranks))
        with terminal.bar("searching", len(points)) as show:
            for done, (searcher, branching, ranks) in enumerate(points):
                show(done)
                trial = self._trial(searcher, branching, ranks, flags.seconds)
                found = [real.measure(trial, flags.host_file)] if ranks <= flags.real else []
                found.append(simulated.measure(trial, self._costs[branching], flags.simulate * self._playout / ranks))
                for result in found:
                    say(_row(result))
                results += found
        return results

    def _planted_runs(self, trial: Trial) -> list[PlantedRun]:
        runs: list[PlantedRun] = []
        with terminal.bar(f"{trial.searcher} on {trial.ranks}", self._flags.trees) as show:
            for seed in range(self._flags.trees):
                show(seed)
                runs.append(
                    simulated.find_planted(trial._replace(seed=seed, planted=True), self._costs[trial.branching])
                )
        return runs

    def _planted(self) -> dict[Trial, list[PlantedRun]]:
        horizon, runs = self._flags.horizon * self._playout, dict[Trial, list[PlantedRun]]()
        say(f"\nSimulated: the time from which the planted move stays best, on {self._flags.trees} trees.")
        say("searcher    ranks  found  geometric mean s  speed-up  95% interval")
        several = [ranks for ranks in self._ranks if ranks > 1]
        for searcher, ranks in [(TdsUct.name, 1), *product(self._flags.searchers, several)]:
            trial = self._trial(searcher, _PLANTED_BRANCHING, ranks, horizon * min(1, _WORK_ON_RANKS / ranks))
            trees = runs[trial] = self._planted_runs(trial)
            sequential = next(iter(runs.values()))
            gains = [math.log(old.found_at / new.found_at) for old, new in zip(sequential, trees, strict=True)]
            margin = CONFIDENCE_95 * stdev(gains) / math.sqrt(len(gains))
            low, middle, high = (math.exp(mean(gains) + offset) for offset in (-margin, 0, margin))
            seconds = math.exp(mean(math.log(run.found_at) for run in trees))
            found = sum(run.samples[-1][1] for run in trees)
            name = trial.searcher if trial.ranks > 1 else "uct"
            say(f"{name:11}{trial.ranks:6}{found:7}{seconds:18.3f}{middle:10.1f}  {low:.1f} to {high:.1f}")
        return runs

    def _gathering(self) -> None:
        ranks = self._ranks[-1]
        seconds = self._flags.horizon * self._playout * _WORK_BEFORE_GATHERING / ranks
        say(f"\nSimulated: of {self._flags.trees} planted moves, those found on {ranks} ranks in {seconds:.3g} s.")
        say("leases  at root  at the deadline  after a full gathering")
        trial = self._trial(TdsDepthFirstUct.name, _PLANTED_BRANCHING, ranks, seconds)
        for leases in (True, False):
            trees = self._planted_runs(trial if leases else trial._replace(schedule=trial.schedule._replace(lease=0)))
            at_once, later = sum(run.samples[-1][1] for run in trees), sum(run.right_after_gathering for run in trees)
            say(f"{'yes' if leases else 'no':6}{mean(run.freshness for run in trees):9.1%}{at_once:17}{later:24}")


def _stated_cost(cost: tuple[str, str]) -> tuple[str, float]:
    name = _COST_ALIASES.get(cost[0], cost[0])
    if name not in ("handling", *_MESSAGE_COSTS):
        raise UserError(f"there is no cost {cost[0]!r}; there are handling, {', '.join(_MESSAGE_COSTS)}")
    try:
        return name, number(float, 0, 1e6)(cost[1]) / 1e6
    except argparse.ArgumentTypeError as error:
        raise UserError(f"{cost[0]}: {error}") from None


def _row(result: Result) -> str:
    trial, load = result.trial, max(result.reports) / max(1, mean(result.reports))
    return (
        f"{'simulated' if result.is_simulated else 'real':11}{trial.searcher:12}{trial.branching:9}{trial.ranks:7}"
        f"{result.speed_up:10.{2 if trial.ranks < 100 else 0}f}{result.freshness:9.1%}{result.reports_a_playout:19.1f}"
        f"{load:17.1f}{result.answer * 1000:9.1f}{result.gathering * 1000:14.0f}"
    )
