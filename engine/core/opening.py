"""`OpeningStyle`: when the built-in book plays, and the search that keeps it from a blunder."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cython_ext import Move, Position
from engine.book.formations import next_steps, style_of_the_game
from engine.book.joseki import joseki_line
from engine.core.limits import GoLimits
from engine.core.options import DEFAULT_SEARCHER, Settings
from engine.core.score_scale import NETWORK_FACTOR, ScoreScale
from engine.core.skill import Skill
from engine.core.state import EngineState
from searchers import Limits, Line
from searchers.search import SharedState

Search = Callable[[Sequence[Move]], Line]

_MOST_SEARCHES = 4  # for a move: one of all the moves, and one for each step that is tried

# How far a step may score below the best move. The losses add up, so a style that nobody chose may cost little.
_MARGIN_FOR_ANY, _MARGIN_FOR_A_CHOICE = 40, 90
# The network thinks little of a ranging rook. If it was asked for, it is worth more with each move that it waits.
_MARGIN_FOR_THE_ROOK, _MORE_FOR_EACH_MOVE, _USUAL_MOVE_OF_THE_SWING = 250, 100, 3


class BookStep(NamedTuple):
    line: Line
    scale: ScoreScale
    nodes: int = 0


def follows_style(settings: Settings, limits: GoLimits, *, has_plug_in: bool) -> bool:
    style, depth = settings["OpeningStyle"], limits.depth or settings["DepthLimit"]
    if style == "none" or settings["BookFile"] or not settings["USI_OwnBook"] or settings["MultiPV"] > 1:
        return False
    is_usual_game = limits.has_clock and not depth and settings["Searcher"] == DEFAULT_SEARCHER and not has_plug_in
    return is_usual_game or style != "any"


def book_step(
    position: Position, root_moves: list[Move], settings: Settings, state: EngineState, nodes: int
) -> BookStep | None:
    """By the joseki, or else by a formation, whose searches share the nodes."""
    style, seed = settings["OpeningStyle"], settings["Seed"] or state.game_seed
    # The joseki are all of static rooks. A level does not know them, and builds its castle.
    knows_joseki = not state.skill.limited and style_of_the_game(position, style, seed) == "static"
    found: BookStep | None
    if knows_joseki and (line := joseki_line(position, root_moves, seed)):
        found = BookStep(line, ScoreScale(NETWORK_FACTOR))
    else:
        found = _formation_step(position, root_moves, settings, state, nodes, seed)
    return found if found and not found.scale.is_hopeless(found.line, settings) else None


def _formation_step(
    position: Position, root_moves: list[Move], settings: Settings, state: EngineState, nodes: int, seed: int
) -> BookStep | None:
    scale = ScoreScale.of(state.safe_evaluation, settings, position.turn)
    limits = Limits(nodes=max(1, nodes // _MOST_SEARCHES), draw_score=scale.draw_score)
    searches: list[SharedState] = []

    def search(moves: Sequence[Move]) -> Line:
        return state.quick_search.run(position, moves, state.safe_evaluation, limits, on_start=searches.append)[0]

    line = formation_line(position, root_moves, settings["OpeningStyle"], seed, state.skill, search)
    return line and BookStep(line, scale, sum(each.nodes for each in searches))


def formation_line(
    position: Position, root_moves: list[Move], style: str, seed: int, skill: Skill, search: Search
) -> Line | None:
    """The line of the first step that is sound, if there is one."""
    steps = [move for move in next_steps(position, style, seed) if move in root_moves]
    if not steps or (best := search(skill.noticed(position, root_moves))).mate:
        return None
    if position.moves and best.pv[0].to_square == position.moves[-1].to_square:
        return None  # a recapture
    for move in steps[: _MOST_SEARCHES - 1]:
        line = best if move == best.pv[0] else search([move])
        if line.score >= best.score - _margin(position, move, style) - skill.formation_slack:
            return line
    return None


def _margin(position: Position, step: Move, style: str) -> int:
    if position.moved_piece(step) not in "Rr":
        return _MARGIN_FOR_ANY if style == "any" else _MARGIN_FOR_A_CHOICE
    waited = len(position.moves) // 2 + 1 - _USUAL_MOVE_OF_THE_SWING if style == "ranging" else 0
    return _MARGIN_FOR_THE_ROOK + _MORE_FOR_EACH_MOVE * max(0, min(waited, 3))
