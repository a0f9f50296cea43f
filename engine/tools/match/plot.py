"""The results as a picture: the ratings, or for two players how their difference has settled."""

from __future__ import annotations

import io
import warnings
from collections.abc import Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from engine.tools.match.ratings import ratings
from engine.tools.match.results import Results, points_of, score_of, scores
from searchers.score import CONFIDENCE_95

_GREEN = "#2f6f4f"
_MAX_ELO = 800
_MAX_POINTS = 200


def plot(names: Sequence[str], results: Results) -> bytes:
    """An SVG. Names stay text, so the viewer's fonts draw them, Japanese included."""
    picture = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(7, max(3.5, 1 + 0.35 * len(names))))
        axes = figure.add_subplot()
        axes.spines[["top", "right"]].set_visible(False)
        (_draw_history if len(names) == 2 else _draw_ratings)(axes, names, results)
        figure.savefig(picture, format="svg", bbox_inches="tight", metadata={"Date": None})
    return picture.getvalue()


def _draw_ratings(axes: Axes, names: Sequence[str], results: Results) -> None:
    elos, margins = zip(*ratings(len(names), scores(results)), strict=True)
    axes.axvline(0, color="0.7", linewidth=1)
    axes.errorbar(elos, range(len(names)), xerr=margins, fmt="o", color=_GREEN, capsize=4)
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.set_xlabel(f"Elo above {names[0]}, with 95% intervals")


def _draw_history(axes: Axes, names: Sequence[str], results: Results) -> None:
    points = [points_of(1, game, results[game]) for game in sorted(results)]
    games = range(len(points), 0, -(1 + len(points) // _MAX_POINTS))
    history = [score_of(points[:played]) for played in games]
    low, middle, high = (
        [max(-_MAX_ELO, min(score.elo(deviations), _MAX_ELO)) for score in history]
        for deviations in (-CONFIDENCE_95, 0, CONFIDENCE_95)
    )
    axes.axhline(0, color="0.7", linewidth=1)
    axes.fill_between(games, low, high, color=_GREEN, alpha=0.15, linewidth=0)
    axes.plot(games, middle, color=_GREEN)
    axes.set(title=f"{names[1]} against {names[0]}", xlabel="Games", ylabel=f"Elo and 95% interval, cut at {_MAX_ELO}")
