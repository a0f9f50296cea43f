"""What the readers share: playing the moves of a record, and deciding whether an illegal one is a foul."""

from __future__ import annotations

from collections.abc import Callable

from cython_ext import Color, IllegalMoveError, Move, Position
from cython_ext.position import MAX_GAME_PLIES, plies_of
from engine.records.record import SpecialMove, Step, Variation
from engine.system.textfile import TextError, TextLine

MAX_NESTING = 200


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:40]}...")


class MoveTreeBuilder:
    """Its methods raise ValueError for the line being read, or TextError for an earlier one."""

    def __init__(self, sfen: str) -> None:
        self.position = Position(sfen)
        self.main_line = Variation()
        self._open = [self.main_line]
        self._illegal: tuple[TextError, str] | None = None
        """A move that is an error, unless what follows calls it a foul."""

    @property
    def current(self) -> Variation:
        return self._open[-1]

    @property
    def plies(self) -> int:
        return self.current.ply + len(self.current.steps)

    @property
    def has_ended(self) -> bool:
        return self.current.ending is not None or self.current.winner is not None

    def play(self, line: TextLine, text: str, resolve: Callable[[Position], Move]) -> None:
        """`resolve` turns `text` into a move, or raises IllegalMoveError."""
        self.check()
        if self.has_ended:
            raise ValueError(f"the move {text} follows the end of the game")
        if plies_of(self.position) >= MAX_GAME_PLIES:
            raise ValueError(f"the game is longer than the limit of {MAX_GAME_PLIES:,} plies")
        try:
            move = resolve(self.position)
            if not self.position.is_legal(move):
                raise IllegalMoveError
        except IllegalMoveError as error:
            cause = f"illegal move {text} at ply {self.plies + 1}" + (f": {error}" if error.args else "")
            self._illegal = line.error(cause), text
        else:
            self.position.push(move)
            self.current.steps.append(Step(move))

    def set_time(self, seconds: int) -> None:
        if self.current.steps and not (self.has_ended or self._illegal):
            self.current.steps[-1].seconds = seconds

    def comment(self, text: str) -> None:
        current = self.current
        if self.has_ended or self._illegal:
            current.closing_comments.append(text)
        else:
            (current.steps[-1].comments if current.steps else current.opening_comments).append(text)

    def end(self, ending: SpecialMove | None, winner: Color | None = None) -> None:
        """A record may tell its end twice, as a special move and as a result. The first counts."""
        current, turn = self.current, self.position.turn
        is_foul = ending in (SpecialMove.FOUL_WIN, SpecialMove.FOUL_LOSS) or winner == 1 - turn
        if self._illegal:
            if is_foul:
                current.foul, self._illegal = self._illegal[1], None
                current.ending, current.winner = SpecialMove.FOUL_LOSS, Color(1 - turn)
        elif not self.has_ended:
            current.ending, current.winner = ending, ending.winner(turn) if ending and winner is None else winner

    def branch(self, ply: int) -> None:
        """Starts a variation after that many moves of the line that was read last."""
        self.check()
        if not 0 <= ply <= self.plies:
            raise ValueError("the variation starts at a move that the line before it does not reach")
        for _ in range(self.plies - ply):
            self.position.pop()
        while len(self._open) > 1 and self.current.ply >= ply:
            self._open.pop()
        if len(self._open) > MAX_NESTING:
            raise ValueError(f"variations are nested deeper than the limit of {MAX_NESTING}")
        self.current.variations.append(variation := Variation(ply))
        self._open.append(variation)

    def check(self) -> None:
        """Raises the error of an illegal move that has not turned out to be a foul."""
        if self._illegal:
            raise self._illegal[0]
