"""Elo against core-hours."""

from __future__ import annotations

import io

from matplotlib.figure import Figure

from engine.tools.learn.log import MEASURED, PROMOTED, REJECTED, Log

_FARTHEST_ELO = 800  # a clean sweep is infinitely far ahead


def points_of(log: Log) -> dict[str, list[tuple[float, float]]]:
    """Core-hours and Elo, by verdict. A test's Elo is its result, added to the Elo of its opponent."""
    elo: dict[str, float] = {}
    points: dict[str, list[tuple[float, float]]] = {PROMOTED: [(0, 0)], REJECTED: [], MEASURED: []}
    # A network from `--start-from` is an opponent before shipping has rated it.
    for hours, test in sorted(log.finished_tests(), key=lambda timed: timed[1].verdict == REJECTED):
        if test.games and test.verdict in points:
            elo[test.candidate] = elo.get(test.opponent, 0) + max(-_FARTHEST_ELO, min(test.score.elo(), _FARTHEST_ELO))
            points[test.verdict].append((hours, elo[test.candidate]))
    return points


def plot(log: Log) -> bytes:
    """A PNG."""
    points, figure = points_of(log), Figure(layout="constrained")
    axes = figure.add_subplot(title=str(log), xlabel="Core-hours", ylabel="Elo above the first network, at fixed nodes")
    for verdict, style, label in (
        (PROMOTED, "g.-", "promoted (an SPRT overstates the gain)"),
        (REJECTED, "rx", "rejected"),
        (MEASURED, "bs", "against a fixed opponent"),
    ):
        axes.plot([x for x, _ in points[verdict]], [y for _, y in points[verdict]], style, label=label)
    axes.set_xlim(0, max(0.1, 1.02 * log.core_seconds / 3600))
    axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
