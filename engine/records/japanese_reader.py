"""From a move in Japanese notation to the move that it means. All text here is in NFKC, so its digits are ASCII."""

from __future__ import annotations

import re

from cython_ext import Color, IllegalMoveError, Move, Position
from cython_ext.japanese import PIECES, RANKS, motion_of, offset
from engine.records.setup_board import coloured, square_at

KINDS = {name: kind for kind, name in PIECES.items()} | {
    "王": "K",
    "竜": "+R",
    "成香": "+L",
    "成桂": "+N",
    "成銀": "+S",
}
BLACK_MARKS, WHITE_MARKS = "▲▼☗⛊", "△▽☖⛉"
_DIGITS = str.maketrans(RANKS, "123456789")

MOVE = re.compile(
    rf"(?P<mark>[{BLACK_MARKS}{WHITE_MARKS}])? ?(?=[同仝1-9{RANKS}])[同仝]? ?(?P<target>[1-9{RANKS}]{{2}})?同? ?"
    rf"(?P<piece>{'|'.join(KINDS)})(?P<side>[左右直])?(?P<motion>[上行入引下寄])?(?P<action>不成|[成生打合])?"
    r"(?: ?\((?P<origin>[1-9]{2}|00)\))?"
)
"""With or without its origin: as KIF writes it, or as KI2 does."""

_MOTIONS = {"行": "上", "入": "上", "下": "引"}


def resolve_move(written: re.Match[str], position: Position) -> Move:
    """Raises IllegalMoveError if no piece can make it, and ValueError if several can."""
    if written["mark"] and (written["mark"] in WHITE_MARKS) != (position.turn == Color.WHITE):
        raise IllegalMoveError("it is the other side's turn")
    kind, target = KINDS[written["piece"]], _target(written, position)
    piece, suffix = coloured(kind, position.turn), "+" * (written["action"] == "成")
    if written["action"] in ("打", "合") or written["origin"] == "00":
        return _drop(kind, target)
    if written["origin"]:
        origin = _square(written["origin"])
        if position.piece_at(origin) != piece or origin == target:
            raise IllegalMoveError(f"the side to move has no {written['piece']} that can come from {written['origin']}")
        return Move(origin + target + suffix)
    moves = [move for move in position.legal_moves() if move.to_square == target]
    origins = {move.from_square for move in moves if move.from_square and position.piece_at(move.from_square) == piece}
    if not (origins or written["side"] or written["motion"] or written["action"]):
        return _drop(kind, target)
    chosen = _choose(written, kind, {origin: offset(position.turn, origin, target) for origin in origins})
    if len(chosen) > 1:
        raise ValueError(f"{written[0]} is ambiguous: it can come from {' or '.join(sorted(chosen))}")
    if not chosen:
        raise IllegalMoveError
    return Move(chosen[0] + target + suffix)


def _target(written: re.Match[str], position: Position) -> str:
    if written["target"]:
        return _square(written["target"])
    if not position.moves:
        raise ValueError(f"{written[0]} has no move before it")
    return str(position.moves[-1].to_square)


def _square(text: str) -> str:
    return square_at(*map(int, text.translate(_DIGITS)))


def _drop(kind: str, target: str) -> Move:
    if kind[0] in "+K":
        raise IllegalMoveError
    return Move(f"{kind}*{target}")


def _choose(written: re.Match[str], kind: str, offsets: dict[str, tuple[int, int]]) -> list[str]:
    """The origins that the words allow. A word too many does no harm, as writers differ over pinned pieces."""
    side, motion = written["side"], _MOTIONS.get(written["motion"], written["motion"])
    lefts = {origin: left for origin, (left, back) in offsets.items() if motion in (None, motion_of(back))}
    if side == "直":
        return [origin for origin, left in lefts.items() if not left and offsets[origin][1] > 0]
    if not (side and lefts):
        return list(lefts)
    sign = 1 if side == "左" else -1
    outermost = max(sign * left for left in lefts.values())
    # Two bishops or rooks are left and right of each other. Other pieces are left and right of the target.
    if outermost < 0 and kind[-1] not in "BR":
        return []
    return [origin for origin, left in lefts.items() if sign * left == outermost]
