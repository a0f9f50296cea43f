"""The words of a game: its sides, the rules that vary between tournaments, and how it ends."""

from __future__ import annotations

from enum import Enum, IntEnum
from typing import NamedTuple


class NotationError(ValueError):
    """Text that is no move, or no possible position."""


class IllegalMoveError(ValueError):
    """A well-formed move that the position does not allow."""


class Color(IntEnum):
    BLACK = 0
    WHITE = 1


class EnteringKingRule(IntEnum):
    """How a king that has entered the enemy camp wins. `H` rules credit White with a handicap's pieces."""

    NoEnteringKing = 0
    CSARule24 = 1
    CSARule24H = 2
    CSARule27 = 3
    CSARule27H = 4
    TryRule = 5


class Rules(NamedTuple):
    """`max_moves` is the last move number that may be played before the game is drawn; 0 is no limit."""

    entering_king: EnteringKingRule = EnteringKingRule.CSARule27
    max_moves: int = 0


class Ending(Enum):
    CHECKMATE = "checkmate"
    NO_MOVES = "no legal move"
    REPETITION = "repetition"
    PERPETUAL_CHECK = "perpetual check"
    DECLARATION = "declaration"
    TRY = "try"
    MOVE_LIMIT = "move limit"


class Repetition(Enum):
    """For the side to move. A perpetual check loses; the last two are the same board with more or less in hand."""

    DRAW = "draw"
    WIN = "win"
    LOSS = "loss"
    SUPERIOR_HAND = "superior hand"
    INFERIOR_HAND = "inferior hand"


class Outcome(NamedTuple):
    """`winner` is None for a draw."""

    ending: Ending
    winner: Color | None
