"""What the rules settle at the root, whichever searcher plays."""

from __future__ import annotations

from collections.abc import Sequence

from cython_ext import Color, Ending, EnteringKingRule, Move, Outcome, Position, Rules
from cython_ext.position import MAX_GAME_PLIES, candidate_moves, plies_of

_TRY_SQUARE = {Color.BLACK: "5a", Color.WHITE: "5i"}
_ROOM_TO_SEARCH = 1000


def root_position(position: Position, rules: Rules) -> Position:
    """A copy to search from. The longest games lose their first moves, to leave room for a searcher's pushes."""
    root = position.copy()
    if plies_of(root) > MAX_GAME_PLIES - _ROOM_TO_SEARCH:
        recent = [root.pop() for _ in range(MAX_GAME_PLIES - _ROOM_TO_SEARCH)]
        root = Position(root.sfen())
        for move in reversed(recent):
            root.push(move)
    root.rules = rules
    return root


def root_moves(position: Position, searchmoves: Sequence[Move | str]) -> list[Move]:
    """The legal `searchmoves`, or else all but the needless non-promotions (searchers/non_promotions.py)."""
    wanted = set(map(str, searchmoves))
    moves = [move for move in position.legal_moves() if str(move) in wanted] if wanted else []
    return without_perpetual_check(position, moves or candidate_moves(position))


def without_perpetual_check(position: Position, moves: list[Move]) -> list[Move]:
    """Those that lose by it are left out, if others exist."""
    if not _has_just_checked(position):
        return moves
    return [move for move in moves if not _loses_by_perpetual_check(position, move)] or moves


def illegal_moves(position: Position, searchmoves: Sequence[Move | str]) -> list[str]:
    return sorted({*map(str, searchmoves)} - {*map(str, position.legal_moves())}) if searchmoves else []


def winning_try(position: Position, moves: Sequence[Move]) -> Move | None:
    if position.rules.entering_king != EnteringKingRule.TryRule:
        return None
    for move in moves:
        piece = position.piece_at(move.from_square) if move.from_square else None
        if piece in ("K", "k") and move.to_square == _TRY_SQUARE[position.turn]:
            return move
    return None


def _has_just_checked(position: Position) -> bool:
    """Was the last move of the side to move a check?"""
    if plies_of(position) < 2:
        return False
    before = position.copy()
    before.pop()
    return before.in_check()


def _loses_by_perpetual_check(position: Position, move: Move) -> bool:
    """The checker loses whichever side completes the repetition, so the replies count too."""
    loss = Outcome(Ending.PERPETUAL_CHECK, Color(1 - position.turn))
    position.push(move)
    loses = position.in_check() and (
        position.outcome() == loss or any(_outcome_after(position, reply) == loss for reply in position.legal_moves())
    )
    position.pop()
    return loses


def _outcome_after(position: Position, move: Move) -> Outcome | None:
    position.push(move)
    outcome = position.outcome()
    position.pop()
    return outcome
