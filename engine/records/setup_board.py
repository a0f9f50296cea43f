"""A start position that a record gives piece by piece."""

from __future__ import annotations

import re
from collections import Counter

from cython_ext import Color, Position
from cython_ext.notation import SQUARE_TEXT

_A_SET = {"R": 2, "B": 2, "G": 4, "S": 4, "N": 4, "L": 4, "P": 18}


def square_at(file: int, rank: int) -> str:
    return SQUARE_TEXT[9 * (file - 1) + rank - 1]


def coloured(piece: str, side: Color) -> str:
    return piece.lower() if side == Color.WHITE else piece


class SetupBoard:
    """Pieces and squares are SFEN's text. A hand counts by capital letters."""

    def __init__(self) -> None:
        self.pieces: dict[str, str] = {}
        self.hands = (Counter[str](), Counter[str]())
        self.turn = Color.BLACK
        self.holder_of_the_rest: Color | None = None

    def fill(self, position: Position) -> None:
        self.pieces = {square: piece for square in SQUARE_TEXT if (piece := position.piece_at(square))}

    def sfen(self, move_number: int = 1) -> str:
        """Raises NotationError for more pieces than a set has."""
        hands = list(self.hands)
        if (holder := self.holder_of_the_rest) is not None:
            on_board = Counter(piece[-1].upper() for piece in self.pieces.values())
            hands[holder] = Counter(_A_SET) - on_board - hands[1 - holder]
        rows = ("".join(self.pieces.get(f"{file}{rank}", ".") for file in "987654321") for rank in "abcdefghi")
        board = re.sub(r"\.+", lambda gap: str(len(gap[0])), "/".join(rows))
        held = "".join(f"{min(n, 99)}{coloured(kind, side)}" for side in Color for kind, n in (+hands[side]).items())
        return Position(f"{board} {'bw'[self.turn]} {held or '-'} {move_number}").sfen()
