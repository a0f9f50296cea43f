"""Plays one game between two processes, and judges it."""

from __future__ import annotations

import contextlib
import random
from statistics import fmean

from cython_ext import Color, Move, NotationError
from engine.records.positions import read_position, usi_text
from engine.tools.client import Answer, EngineError, EngineSilentError, UsiClient, errors_in
from engine.tools.match.game import Fixture, Game, Ply, Result, Ruling
from engine.tools.match.stable import Stable
from engine.tools.match.terms import Clock, Terms

_AGREEING_PLIES = 6


class Referee:
    def __init__(self, fixture: Fixture, opening: str, terms: Terms, stable: Stable, seed: int) -> None:
        self._fixture, self._opening, self._terms, self._stable = fixture, opening, terms, stable
        self._players = {Color.BLACK: fixture.black, Color.WHITE: fixture.white}
        self._lots = random.Random(f"game {seed} {tuple(fixture)}")
        self._position = read_position(opening, terms.rules)
        self._clock = Clock(terms)
        self._engines: dict[Color, UsiClient] = {}
        self._plies: list[Ply] = []
        self._spent: dict[Color, list[int]] = {side: [] for side in Color}
        self._errors: list[tuple[int, str]] = []

    def play(self) -> Game:
        result = self._seat_players()
        while result is None:
            result = self._judge_board() or self._adjudicate() or self._play_move()
        self._release_players(result)
        pace = tuple(round(fmean(spent), 1) if spent else None for spent in self._spent.values())
        return Game(self._fixture, self._opening, self._plies, result._replace(pace=pace), self._errors)

    def _seat_players(self) -> Result | None:
        for side, player in self._players.items():
            try:
                self._engines[side] = self._stable.take(player, self._lots.randrange(1, 2**31))
            except EngineError as error:
                return _loss(side, Ruling.CRASH, str(error))
        return None

    def _release_players(self, result: Result) -> None:
        for side, engine in self._engines.items():
            points = result.points if side == Color.BLACK else 1 - result.points
            with contextlib.suppress(EngineError):
                engine.send(f"gameover {('lose', 'draw', 'win')[round(2 * points)]}")
            self._stable.give_back(self._players[side], engine)

    def _judge_board(self) -> Result | None:
        outcome = self._position.outcome()
        if outcome is None:
            return None
        return Result({Color.BLACK: 1.0, None: 0.5, Color.WHITE: 0.0}[outcome.winner], outcome.ending.value)

    def _adjudicate(self) -> Result | None:
        """The side to move has lost if both players have said so for their last three moves."""
        latest, bar = self._plies[::-1][:_AGREEING_PLIES], self._terms.adjudicate
        leads = [(ply.score or 0) * (-1) ** age for age, ply in enumerate(latest)]
        if bar and len(leads) == _AGREEING_PLIES and min(leads) >= bar:
            return _loss(self._position.turn, Ruling.ADJUDICATION)
        return None

    def _play_move(self) -> Result | None:
        side = self._position.turn
        try:
            answer = self._engines[side].go(
                usi_text(self._position), self._clock.go(), self._clock.allowance(side) / 1000
            )
        except EngineError as error:
            self._stable.discard(self._engines.pop(side))
            return _loss(side, Ruling.TIME if isinstance(error, EngineSilentError) else Ruling.CRASH, str(error))
        self._errors += [(self._players[side], error) for error in errors_in(answer.lines)]
        if answer.move == "resign":
            return _loss(side, Ruling.RESIGNATION)
        # A true declaration has ended the game before the player is asked, so `win` is illegal here.
        if not self._is_legal(answer.move):
            return _loss(side, Ruling.ILLEGAL_MOVE, ascii(answer.lines[-1][:40]))
        self._make_move(answer)
        return None

    def _is_legal(self, text: str) -> bool:
        try:
            return Move(text) in self._position.legal_moves()
        except NotationError:
            return False

    def _make_move(self, answer: Answer) -> None:
        spent = round(answer.seconds * 1000)
        self._spent[self._position.turn].append(spent)
        self._clock.charge(self._position.turn, spent)
        self._position.push(answer.move)
        self._plies.append(Ply(answer.move, spent, answer.score))


def _loss(side: Color, ruling: Ruling, detail: str = "") -> Result:
    return Result(0.0 if side == Color.BLACK else 1.0, ruling.value, detail)
