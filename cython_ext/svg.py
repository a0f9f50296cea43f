"""A position as an SVG picture."""

from __future__ import annotations

from collections.abc import Iterator

from cython_ext.game import Color
from cython_ext.japanese import PIECES, RANKS
from cython_ext.notation import SQUARES
from cython_ext.position import Position

_CELL = 36
_SIDE = 9 * _CELL
_MARGIN = 56  # for a hand and the ranks' names
_TOP = 22
_FONTS = "'Noto Serif CJK JP','Yu Mincho','Hiragino Mincho ProN',serif"


def board_svg(position: Position, flipped: bool) -> str:
    width, height = _SIDE + 2 * _MARGIN, _SIDE + 2 * _TOP
    lines = "".join(f"M{at} 0V{_SIDE}M0 {at}H{_SIDE}" for at in range(0, _SIDE + 1, _CELL))
    return "".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"',
            f' viewBox="{-_MARGIN} {-_TOP} {width} {height}" font-family="{_FONTS}" font-size="25"',
            f' text-anchor="middle" fill="#222" role="img"><title>{position.sfen()}</title>',
            # A notebook's own background may be dark.
            f'<rect x="{-_MARGIN}" y="{-_TOP}" width="{width}" height="{height}" fill="#fff"/>',
            f'<rect width="{_SIDE}" height="{_SIDE}" fill="#f1d9a2"/>',
            *_last_move(position, flipped),
            f'<path d="{lines}" stroke="#8a7040"/>',
            *_coordinates(flipped),
            *(_turned(_side(position, side), bool(side) != flipped) for side in Color),
            "</svg>",
        ]
    )


def _corner(square: int, is_turned: bool) -> tuple[int, int]:
    file, rank = divmod(80 - square if is_turned else square, 9)
    return (8 - file) * _CELL, rank * _CELL


def _text(x: int, y: int, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" dy=".36em"{style}>{text}</text>'


def _turned(parts: Iterator[str], is_turned: bool) -> str:
    return f'<g transform="rotate({180 * is_turned} {_SIDE // 2} {_SIDE // 2})">{"".join(parts)}</g>'


def _last_move(position: Position, flipped: bool) -> Iterator[str]:
    for move in position.moves[-1:]:
        for square, colour in ((move.from_index, "#d5e3b5"), (move.to_index, "#8fd6a6")):
            if square is not None:
                x, y = _corner(square, flipped)
                yield f'<rect x="{x}" y="{y}" width="{_CELL}" height="{_CELL}" fill="{colour}"/>'


def _coordinates(flipped: bool) -> Iterator[str]:
    for line in range(9):
        x, y = _corner(10 * line, flipped)
        yield _text(x + _CELL // 2, -10, str(line + 1), ' font-size="12"')
        yield _text(_SIDE + 10, y + _CELL // 2, RANKS[line], ' font-size="12"')


def _side(position: Position, side: Color) -> Iterator[str]:
    """Its pieces and its hand, as it sees them. The side to move has its mark underlined."""
    for square, piece in enumerate(map(position.piece_at, SQUARES)):
        if piece and piece.islower() == bool(side):
            x, y = _corner(square, bool(side))
            style = ' fill="#b3261e"' if piece.startswith("+") else ""
            yield _text(x + _CELL // 2, y + _CELL // 2, PIECES[piece.upper()], style)
    hand, x = position.hand(side), _SIDE + 37
    held = [f"{PIECES[kind]}{hand[kind] if hand[kind] > 1 else ''}" for kind in "RBGSNLP" if kind in hand]
    top = _SIDE - 12 - 26 * len(held)
    for row, text in enumerate(["▲△"[side], *held]):
        yield _text(x, top + 26 * row, text, ' font-size="16"')
    if position.turn == side:
        yield f'<path d="M{x - 9} {top + 11}h18" stroke="#12925a" stroke-width="3"/>'
