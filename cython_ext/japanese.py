"""Pieces and moves as Japanese records write them."""

from __future__ import annotations

from cython_ext.game import Color
from cython_ext.position import Move, Position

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


def spoken_name(position: Position, move: Move) -> str:
    """As books and KI2 write it, with no origin: where two pieces could make the move, words such as 右 tell which."""
    name = move_name(position, move).replace("\u3000", "")
    if move.from_square is None:
        return name
    piece, moves = position.piece_at(move.from_square), position.legal_moves()
    origins = {str(other.from_square) for other in moves if other.to_square == move.to_square and not other.drop}
    rivals = [origin for origin in origins - {move.from_square} if position.piece_at(origin) == piece]
    ending = "成" if move.promotes else "不成" if Move(f"{move}+") in moves else ""
    return name[:-4].removesuffix("成") + (_which(position, move, rivals) if rivals else "") + ending


def ki2_name(position: Position, move: Move) -> str:
    """`spoken_name` behind its side's mark. A drop says 打 only where a piece on the board could make the move too."""
    name = spoken_name(position, move)
    if move.drop:
        others = [other for other in position.legal_moves() if other.to_square == move.to_square and not other.drop]
        if position.moved_piece(move) not in map(position.moved_piece, others):
            name = name.removesuffix("打")
    return "▲△"[position.turn] + name


def _which(position: Position, move: Move, rivals: list[str]) -> str:
    """By the rules of the Japan Shogi Association: the motion if that is enough, else the side, else both."""
    target = str(move.to_square)
    left, back = offset(position.turn, str(move.from_square), target)
    others = [offset(position.turn, rival, target) for rival in rivals]
    motion = motion_of(back)
    if motion not in [motion_of(other_back) for _, other_back in others]:
        return motion
    if str(position.piece_at(str(move.from_square))).upper() in ("B", "R", "+B", "+R"):
        return "左" if left > others[0][0] else "右"
    if not left:
        return "直"
    side = "左" if left > 0 else "右"
    return side + motion if any(left * other_left > 0 for other_left, _ in others) else side


def offset(mover: Color, origin: str, target: str) -> tuple[int, int]:
    """Where the origin lies from the target, as the mover sees it: to the left, and back."""
    sign = 1 if mover == Color.BLACK else -1
    (file, rank), (to_file, to_rank) = _numbers(origin), _numbers(target)
    return sign * (file - to_file), sign * (rank - to_rank)


def motion_of(back: int) -> str:
    return "上" if back > 0 else "引" if back < 0 else "寄"


def _numbers(square: str) -> tuple[int, int]:
    return int(square[0]), "abcdefghi".index(square[1]) + 1
