"""Pieces and moves as Japanese records write them."""

from __future__ import annotations

from cython_ext import Move, Position

FILES = "１２３４５６７８９"  # noqa: RUF001
RANKS = "一二三四五六七八九"
PIECES = dict(zip([*"PLNSGBRK", "+P", "+L", "+N", "+S", "+B", "+R"], "歩香桂銀金角飛玉と杏圭全馬龍", strict=True))
"""The one letter that stands for a piece in a diagram, by its capital SFEN text."""

_IN_MOVES = PIECES | {"+L": "成香", "+N": "成桂", "+S": "成銀"}


def move_name(position: Position, move: Move) -> str:
    """KIF's text for a move that is about to be played, such as ７六歩(77). It is no pass."""
    assert move.to_square
    file, rank = _numbers(move.to_square)
    is_recapture = any(last.to_square == move.to_square for last in position.moves[-1:])
    target = "同\u3000" if is_recapture else FILES[file - 1] + RANKS[rank - 1]
    if move.from_square is None:
        return f"{target}{PIECES[str(move.drop)]}打"
    piece = _IN_MOVES[str(position.piece_at(move.from_square)).upper()]
    file, rank = _numbers(move.from_square)
    return f"{target}{piece}{'成' if move.promotes else ''}({file}{rank})"


def _numbers(square: str) -> tuple[int, int]:
    return int(square[0]), "abcdefghi".index(square[1]) + 1
