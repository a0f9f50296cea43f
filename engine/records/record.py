"""A game or a problem as a file records it: its start, moves, variations and comments."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from cython_ext import Color, Move, Position

# Even the largest handicap leaves this many pieces on the board.
_FEWEST_AT_A_START = 21


class SpecialMove(Enum):
    """What ends a line of moves, by its word in KIF. Wins and losses are those of the side to move."""

    RESIGNATION = "投了"
    MATE = "詰み"
    TIME_UP = "切れ負け"
    FOUL_LOSS = "反則負け"
    DEFAULT_LOSS = "不戦敗"
    FOUL_WIN = "反則勝ち"
    DECLARATION = "入玉勝ち"
    DEFAULT_WIN = "不戦勝"
    REPETITION = "千日手"
    IMPASSE = "持将棋"
    INTERRUPTION = "中断"
    NO_MATE = "不詰"

    def winner(self, turn: Color) -> Color | None:
        if self.name in ("FOUL_WIN", "DECLARATION", "DEFAULT_WIN"):
            return turn
        return None if self.name in ("REPETITION", "IMPASSE", "INTERRUPTION", "NO_MATE") else Color(1 - turn)


@dataclass(slots=True)
class Step:
    """A move, with the time that it took and the comments that follow it."""

    move: Move
    seconds: float | None = None
    comments: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Variation:
    """A line of moves that follows the first `ply` moves of its parent's game."""

    ply: int = 0
    steps: list[Step] = field(default_factory=list)
    variations: list[Variation] = field(default_factory=list)
    ending: SpecialMove | None = None
    winner: Color | None = None
    foul: str = ""
    """The illegal move that ended it, as written. It is not among the steps."""
    opening_comments: list[str] = field(default_factory=list)
    closing_comments: list[str] = field(default_factory=list)


@dataclass
class Record:
    """Every move in it is legal. `headers` have KIF's keys, and `line` is where it starts in its file."""

    sfen: str
    main_line: Variation = field(default_factory=Variation)
    names: tuple[str, str] = ("", "")
    headers: dict[str, str] = field(default_factory=dict)
    path: Path = field(default=Path(), compare=False)
    line: int = field(default=1, compare=False)
    is_alone: bool = field(default=True, compare=False)
    """Is it all that its file holds?"""
    is_listed: bool = field(default=False, compare=False)
    """Is it a line of a list, as in USI's `position`?"""

    @property
    def start(self) -> Position:
        return Position(self.sfen)

    @property
    def moves(self) -> list[Move]:
        return [step.move for step in self.main_line.steps]

    @property
    def place(self) -> str:
        """Its name in a message."""
        return str(self.path) if self.is_alone else f"{self.path}, line {self.line}"

    @property
    def is_problem(self) -> bool:
        """Are its moves the solution of a diagram? Those of a game or a list lead to the position that is meant."""
        board, _, hands = self.sfen.split()[:3]
        pieces = sum(map(str.isalpha, board))
        starts_a_game = hands == "-" and board.split("/")[3:6] == ["9"] * 3 and pieces >= _FEWEST_AT_A_START
        return not (self.is_listed or starts_a_game)

    def positions(self) -> Iterator[Position]:
        """The start, then the position after each move of the main line. Each is a new object, with its history."""
        position = self.start
        yield position.copy()
        for move in self.moves:
            position.push(move)
            yield position.copy()

    def position_at(self, ply: int | None = None) -> Position:
        """After that many moves of the main line, or after all."""
        position = self.start
        for move in self.moves[:ply]:
            position.push(move)
        return position

    def lines(self) -> Iterator[list[Move]]:
        """The main line, then each variation in the order of the file, all from the start."""
        stack = [(self.main_line, list[Move]())]
        while stack:
            variation, parent = stack.pop()
            moves = parent[: variation.ply] + [step.move for step in variation.steps]
            yield moves
            stack += [(child, moves) for child in reversed(variation.variations)]
