"""One game between two USI processes: their clock, their forfeits, and their return to the pool."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from cython_ext import Color, Move, NotationError, Position
from engine.records.game import GameRecord, Ply, Result, Termination
from engine.records.positions import usi_text
from engine.tools.client import EngineError, EngineTimeoutError, UsiClient, errors_in
from engine.tools.game_loop import ForfeitError, adjudicate_by_score, play_game
from engine.tools.match.pool import EnginePool
from engine.tools.match.results import GameSummary
from engine.tools.match.schedule import ScheduledGame
from engine.tools.match.time_control import Clock, TimeControl

_ADJUDICATION_PLIES = 6


class PlayedGame(NamedTuple):
    """`errors` are those that a player, given by its index, reported and played on from."""

    scheduled: ScheduledGame
    record: GameRecord
    summary: GameSummary
    errors: list[tuple[int, str]]


class UsiGame:
    """A side that both players put `adjudication_score` behind has lost; at 0 the game is played out."""

    def __init__(
        self,
        scheduled: ScheduledGame,
        opening: Position,
        time_control: TimeControl,
        adjudication_score: int,
        pool: EnginePool,
        seed: int,
    ) -> None:
        self._scheduled, self._opening, self._pool = scheduled, opening, pool
        self._adjudication_score = adjudication_score
        self._players = {Color.BLACK: scheduled.black, Color.WHITE: scheduled.white}
        self._rng = random.Random(f"game {seed} {tuple(scheduled)}")
        self._clock = Clock(time_control)
        self._engines: dict[Color, UsiClient] = {}
        self._move_times: dict[Color, list[int]] = {side: [] for side in Color}
        self._errors: list[tuple[int, str]] = []

    def play(self) -> PlayedGame:
        if forfeit := self._acquire_engines():
            record = GameRecord(usi_text(self._opening), [], forfeit)
        else:
            record = play_game(self._opening, self._choose_move, self._choose_move, self._adjudicate)
        self._release_engines(record.result)
        mean_move_ms = tuple(round(fmean(times), 1) if times else None for times in self._move_times.values())
        errors = tuple(sum(culprit == player for culprit, _ in self._errors) for player in self._players.values())
        return PlayedGame(self._scheduled, record, GameSummary(record.result, mean_move_ms, errors), self._errors)

    def _acquire_engines(self) -> Result | None:
        for side, player in self._players.items():
            try:
                self._engines[side] = self._pool.acquire(player, self._rng.randrange(1, 2**31))
            except EngineError as error:
                return Result.loss(side, Termination.CRASH, str(error))
        return None

    def _release_engines(self, result: Result) -> None:
        for side, engine in self._engines.items():
            with contextlib.suppress(EngineError):
                engine.send(f"gameover {('lose', 'draw', 'win')[round(2 * result.points_for(side))]}")
            self._pool.release(self._players[side], engine)

    def _adjudicate(self, position: Position, plies: Sequence[Ply]) -> Result | None:
        if not self._adjudication_score:
            return None
        return adjudicate_by_score(position, plies, self._adjudication_score, _ADJUDICATION_PLIES)

    def _choose_move(self, position: Position) -> Ply:
        side, clock = position.turn, self._clock
        try:
            answer = self._engines[side].go(usi_text(position), clock.go_arguments(), clock.timeout_ms(side) / 1000)
        except EngineError as error:
            self._pool.discard(self._engines.pop(side))
            termination = Termination.TIME if isinstance(error, EngineTimeoutError) else Termination.CRASH
            raise ForfeitError(termination, str(error)) from None
        self._errors += [(self._players[side], error) for error in errors_in(answer.lines)]
        if answer.move == "resign":
            return Ply(answer.move)
        # A true declaration has ended the game before the player is asked, so `win` is illegal here.
        if not _is_legal(position, answer.move):
            raise ForfeitError(Termination.ILLEGAL_MOVE, ascii(answer.lines[-1][:40]))
        spent = round(answer.seconds * 1000)
        self._move_times[side].append(spent)
        clock.charge(side, spent)
        return Ply(answer.move, spent, answer.score)


def _is_legal(position: Position, text: str) -> bool:
    try:
        return Move(text) in position.legal_moves()
    except NotationError:
        return False
