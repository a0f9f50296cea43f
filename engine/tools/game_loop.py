"""The loop that plays a game. A match, the tuner and the benchmarks differ only in their players and adjudication."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from cython_ext import Color, Position
from engine.records.game import GameRecord, Ply, Result, Termination
from engine.records.positions import usi_text

ChooseMove = Callable[[Position], Ply]
"""A player. It gives a legal move or "resign", or raises ForfeitError."""

Adjudicate = Callable[[Position, Sequence[Ply]], Result | None]
"""Sees the position and the plies so far before each move, and may end the game."""


class ForfeitError(Exception):
    """The player who is to move has lost by a fault of its own."""

    def __init__(self, termination: Termination, detail: str) -> None:
        super().__init__(detail)
        self.termination = termination


def play_game(opening: Position, black: ChooseMove, white: ChooseMove, adjudicate: Adjudicate) -> GameRecord:
    """Plays on a copy of `opening`, under its rules."""
    position, plies = opening.copy(), list[Ply]()
    while not (result := _result_by_rules(position) or adjudicate(position, plies)):
        try:
            ply = (black if position.turn == Color.BLACK else white)(position)
        except ForfeitError as forfeit:
            result = Result.loss(position.turn, forfeit.termination, str(forfeit))
            break
        if ply.move == "resign":
            result = Result.loss(position.turn, Termination.RESIGNATION)
            break
        position.push(ply.move)
        plies.append(ply)
    return GameRecord(usi_text(opening), plies, result)


def adjudicate_by_score(position: Position, plies: Sequence[Ply], threshold: int, count: int) -> Result | None:
    """A side has lost if each of the last `count` plies has scored it at least `threshold` behind."""
    if len(plies) < count:
        return None
    leads = [(ply.score or 0) * (-1) ** age for age, ply in enumerate(reversed(plies[-count:]))]
    return Result.loss(position.turn, Termination.ADJUDICATION) if min(leads) >= threshold else None


def _result_by_rules(position: Position) -> Result | None:
    outcome = position.outcome()
    if outcome is None:
        return None
    return Result({Color.BLACK: 1.0, None: 0.5, Color.WHITE: 0.0}[outcome.winner], outcome.ending.value)
