"""`OpeningStyle`: when the built-in book plays, and the search that keeps it from a blunder."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from cython_ext import Move, Position
from engine.book.formations import next_steps, style_of_the_game
from engine.book.joseki import joseki_line
from engine.core.limits import GoLimits
from engine.core.options import DEFAULT_SEARCHER, Settings
from engine.core.skill import Skill
from searchers import Line

Search = Callable[[Sequence[Move]], Line]

MOST_SEARCHES = 4
"""For a move: one of all the moves, and one for each step that is tried."""

# How far a step may score below the best move. The losses add up, so a style that nobody chose may cost little.
_MARGIN_FOR_ANY, _MARGIN_FOR_A_CHOICE = 40, 90
# The network thinks little of a ranging rook. If it was asked for, it is worth more with each move that it waits.
_MARGIN_FOR_THE_ROOK, _MORE_FOR_EACH_MOVE, _USUAL_MOVE_OF_THE_SWING = 250, 100, 3


def follows_style(settings: Settings, limits: GoLimits, *, has_plug_in: bool) -> bool:
    style, depth = settings["OpeningStyle"], limits.depth or settings["DepthLimit"]
    if style == "none" or settings["BookFile"] or not settings["USI_OwnBook"] or settings["MultiPV"] > 1:
        return False
    is_usual_game = limits.has_clock and not depth and settings["Searcher"] == DEFAULT_SEARCHER and not has_plug_in
    return is_usual_game or style != "any"


def known_line(position: Position, root_moves: list[Move], style: str, seed: int, skill: Skill) -> Line | None:
    """From the joseki, which are all of static rooks. A level does not know them, and builds its castle."""
    if skill.limited or style_of_the_game(position, style, seed) != "static":
        return None
    return joseki_line(position, root_moves, seed)


def formation_line(
    position: Position, root_moves: list[Move], style: str, seed: int, skill: Skill, search: Search
) -> Line | None:
    """The line of the first step that is sound, if there is one."""
    steps = [move for move in next_steps(position, style, seed) if move in root_moves]
    if not steps or (best := search(skill.noticed(position, root_moves))).mate:
        return None
    if position.moves and best.pv[0].to_square == position.moves[-1].to_square:
        return None  # a recapture
    for move in steps[: MOST_SEARCHES - 1]:
        line = best if move == best.pv[0] else search([move])
        if line.score >= best.score - _margin(position, move, style) - skill.formation_slack:
            return line
    return None


def _margin(position: Position, step: Move, style: str) -> int:
    if position.moved_piece(step) not in "Rr":
        return _MARGIN_FOR_ANY if style == "any" else _MARGIN_FOR_A_CHOICE
    waited = len(position.moves) // 2 + 1 - _USUAL_MOVE_OF_THE_SWING if style == "ranging" else 0
    return _MARGIN_FOR_THE_ROOK + _MORE_FOR_EACH_MOVE * max(0, min(waited, 3))
