"""`OpeningStyle`: when the built-in book plays, and the search that keeps it from a blunder."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cython_ext import Move, Position
from engine.book.formations import next_steps, style_of_the_game
from engine.book.joseki import joseki_line
from engine.core.limits import GoLimits, is_on_clock
from engine.core.options import DEFAULT_SEARCHER, Settings
from engine.core.score_scale import NETWORK_FACTOR, ScoreScale
from engine.core.skill import Skill
from engine.core.state import EngineState
from searchers import Limits, Line

Search = Callable[[Sequence[Move]], Line]

_MOST_SEARCHES = 4  # for a move: one of all the moves, and one for each step that is tried

# How far a step may score below the best move. The losses add up, so a style that nobody chose may cost little.
_MARGIN_FOR_ANY, _MARGIN_FOR_A_CHOICE = 40, 90
# The network thinks little of a ranging rook. If it was asked for, it is worth more with each move that it waits.
_MARGIN_FOR_THE_ROOK, _MORE_FOR_EACH_MOVE, _USUAL_MOVE_OF_THE_SWING = 250, 100, 3
# Against a quiet set-up a static attack is well ahead at once. A smaller lead than this is given up for a wanted swing.
_LEAD_WORTH_A_STYLE = 400


class BookStep(NamedTuple):
    line: Line
    scale: ScoreScale
    nodes: int = 0


def follows_style(settings: Settings, limits: GoLimits, *, has_plug_in: bool) -> bool:
    style, depth = settings["OpeningStyle"], limits.depth or settings["DepthLimit"]
    if style == "none" or settings["BookFile"] or not settings["USI_OwnBook"] or settings["MultiPV"] > 1:
        return False
    is_usual_game = is_on_clock(limits) and not depth and settings["Searcher"] == DEFAULT_SEARCHER and not has_plug_in
    return is_usual_game or style != "any"


def book_step(
    position: Position, root_moves: list[Move], settings: Settings, state: EngineState, limits: Limits
) -> BookStep | None:
    """By the joseki, or else by a formation, whose searches share the nodes."""
    style, seed = settings["OpeningStyle"], settings["Seed"] or state.game_seed
    # The joseki are all of static rooks. A level does not know them, and builds its castle.
    knows_joseki = not state.skill.limited and style_of_the_game(position, style, seed) == "static"
    found: BookStep | None
    if knows_joseki and (line := joseki_line(position, root_moves, seed)):
        found = BookStep(line, ScoreScale(NETWORK_FACTOR))
    else:
        found = _formation_step(position, root_moves, settings, state, limits, seed)
    return found if found and not found.scale.is_hopeless(found.line, settings) else None


def _formation_step(
    position: Position, root_moves: list[Move], settings: Settings, state: EngineState, limits: Limits, seed: int
) -> BookStep | None:
    scale = ScoreScale.of(state.safe_evaluation, settings, position.turn)
    each = Limits(limits.depth, max(1, (limits.nodes or 0) // _MOST_SEARCHES), draw_score=scale.draw_score)
    before = state.quick_search.nodes

    def search(moves: Sequence[Move]) -> Line:
        return state.quick_search.run(position, moves, state.safe_evaluation, each)[0]

    line = _formation_line(position, root_moves, settings["OpeningStyle"], seed, state.skill, search)
    return line and BookStep(line, scale, state.quick_search.nodes - before)


def _formation_line(
    position: Position, root_moves: list[Move], style: str, seed: int, skill: Skill, search: Search
) -> Line | None:
    """The line of the first step that is sound, if there is one."""
    steps = [move for move in next_steps(position, style, seed) if move in root_moves]
    if not steps or (best := search(skill.noticed(position, root_moves))).mate:
        return None
    if position.moves and best.pv[0].to_square == position.moves[-1].to_square:
        return None  # a recapture
    to_match, tries = best.score, _MOST_SEARCHES - 1
    if skill.limited and to_match < 0:
        # A level may miss a gain, but its own few moves may all be blunders, and must not excuse one by the book.
        to_match, tries = min(0, search(root_moves).score), tries - 1
    # What prepares a swing costs the same in every style and at every level: one step too many or too few loses it.
    usual_margin, swing_margin = _MARGIN_FOR_A_CHOICE, _margin_for_the_rook(position, style) + skill.formation_slack
    if not any(_is_swing(position, step) for step in steps):
        usual_margin = (_MARGIN_FOR_ANY if style == "any" else _MARGIN_FOR_A_CHOICE) + skill.formation_slack
    elif style == "ranging" and to_match < _LEAD_WORTH_A_STYLE and not position.captured_piece(best.pv[0]):
        to_match = min(0, to_match)
    for move in steps[:tries]:
        line = best if move == best.pv[0] else search([move])
        if line.score >= to_match - (swing_margin if _is_swing(position, move) else usual_margin):
            return line
    return None


def _is_swing(position: Position, step: Move) -> bool:
    return position.moved_piece(step) in "Rr"


def _margin_for_the_rook(position: Position, style: str) -> int:
    waited = len(position.moves) // 2 + 1 - _USUAL_MOVE_OF_THE_SWING if style == "ranging" else 0
    return _MARGIN_FOR_THE_ROOK + _MORE_FOR_EACH_MOVE * max(0, min(waited, 3))
