"""`OpeningStyle`: when the built-in book plays, and the search that keeps it from a blunder."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from cython_ext import Move, Position
from engine.book.formations import next_steps
from engine.core.limits import GoLimits
from engine.core.options import DEFAULT_SEARCHER, Settings
from engine.core.skill import Skill
from searchers import Line

Search = Callable[[Sequence[Move]], Line]

_TRIES = 3
# How far a step may score below the best move. The network thinks little of a ranging rook.
_MARGIN, _MARGIN_FOR_THE_ROOK = 90, 250


def follows_style(settings: Settings, limits: GoLimits, *, has_plug_in: bool) -> bool:
    style, depth = settings["OpeningStyle"], limits.depth or settings["DepthLimit"]
    if style == "none" or settings["BookFile"] or not settings["USI_OwnBook"] or settings["MultiPV"] > 1:
        return False
    is_usual_game = limits.has_clock and not depth and settings["Searcher"] == DEFAULT_SEARCHER and not has_plug_in
    return is_usual_game or style != "any"


def formation_line(
    position: Position, root_moves: list[Move], style: str, seed: int, skill: Skill, search: Search
) -> Line | None:
    """The line of the first step that is sound, if there is one."""
    steps = [move for move in next_steps(position, style, seed) if move in root_moves]
    if not steps or (best := search(skill.noticed(position, root_moves))).mate:
        return None
    for move in steps[:_TRIES]:
        line = best if move == best.pv[0] else search([move])
        margin = _MARGIN_FOR_THE_ROOK if position.moved_piece(move) in "Rr" else _MARGIN
        if line.score >= best.score - margin - skill.formation_slack:
            return line
    return None
