"""The figures as a picture. Simulated ones are dashed, and say so."""

from __future__ import annotations

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import mean

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from engine.tools.scaling.simulated import PlantedRun
from engine.tools.scaling.trial import Result, Trial


def plot(results: Sequence[Result], runs: Mapping[Trial, Sequence[PlantedRun]]) -> bytes:
    """An SVG."""
    picture = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "font.size": 9}):
        panels = 2 * bool(results) + bool(runs)
        figure = Figure(figsize=(5 * panels, 4.2), layout="constrained")
        axes = figure.subplots(1, panels, squeeze=False)[0]
        if results:
            _draw_speed_up(axes[0], results)
            _draw_load(axes[1], results)
        if runs:
            _draw_planted(axes[-1], runs)
        for each in axes:
            each.spines[["top", "right"]].set_visible(False)
            each.legend(fontsize=7, frameon=False)
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return picture.getvalue()


def _name(result: Result) -> str:
    kind = "simulated" if result.is_simulated else "real"
    return f"{result.trial.searcher}, branching {result.trial.branching}, {kind}"


def _draw_speed_up(axes: Axes, results: Sequence[Result]) -> None:
    series = defaultdict(list)
    for result in results:
        series[_name(result), "--." if result.is_simulated else "-o"].append((result.trial.ranks, result.speed_up))
    most = max(result.trial.ranks for result in results)
    axes.loglog([1, most], [1, most], color="0.8", linewidth=1)
    for (name, style), points in series.items():
        axes.loglog(*zip(*points, strict=True), style, label=name)
    axes.set(title="Speed-up", xlabel="Ranks", ylabel="Playouts, in sequential searches")


def _draw_load(axes: Axes, results: Sequence[Result]) -> None:
    for result in {_name(result): result for result in results if result.is_simulated}.values():
        shares = [reports / max(1, mean(result.reports)) for reports in sorted(result.reports, reverse=True)]
        axes.loglog(range(1, len(shares) + 1), shares, "--", label=f"{_name(result)}, {result.trial.ranks} ranks")
    axes.set(title="Load on each rank", xlabel="Ranks, the busiest first", ylabel="Reports, in averages")


def _draw_planted(axes: Axes, runs: Mapping[Trial, Sequence[PlantedRun]]) -> None:
    for trial, trees in runs.items():
        samples = list(zip(*(run.samples for run in trees), strict=True))
        shares = [100 * mean(right for _, right in sample) for sample in samples]
        name = "sequential UCT" if trial.ranks == 1 else f"{trial.searcher}, {trial.ranks} ranks"
        axes.semilogx([sample[0][0] for sample in samples], shares, "--", label=f"{name}, simulated")
    axes.set_xlim(left=next(iter(runs)).playout)
    axes.set(title="The planted move", xlabel="Seconds", ylabel="Trees on which it is played, %")
