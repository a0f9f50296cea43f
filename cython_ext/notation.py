"""USI's text for squares, moves and positions, to and from the numbers of pieces.pxd."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from cython_ext.game import NotationError

START_SFEN = "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1"

_LETTERS = " PLNSBRGK"
_HAND_ORDER = "RBGSNLP"
_RANKS = "abcdefghi"
_A_SET = {"P": 18, "L": 4, "N": 4, "S": 4, "B": 2, "R": 2, "G": 4}
_NAMES = {"P": "pawns", "L": "lances", "N": "knights", "S": "silvers", "B": "bishops", "R": "rooks", "G": "golds"}
_PASS, _PROMOTION = 129, 16384
_MAX_MOVE_NUMBER = 1_000_000

_BLACK_PIECES = {_LETTERS[kind]: kind for kind in range(1, 9)} | {f"+{_LETTERS[k]}": k + 8 for k in range(1, 7)}
_PIECES = _BLACK_PIECES | {text.lower(): piece + 16 for text, piece in _BLACK_PIECES.items()}
PIECE_TEXT = {piece: text for text, piece in _PIECES.items()}
SQUARE_TEXT = [f"{file}{rank}" for file in range(1, 10) for rank in _RANKS]
PIECES = tuple(map(PIECE_TEXT.get, range(32)))
SQUARES = tuple(SQUARE_TEXT)
_SQUARES = {text: square for square, text in enumerate(SQUARE_TEXT)}
_ORIGIN_TEXT = SQUARE_TEXT + [f"{letter}*" for letter in _LETTERS[1:8]]
_ORIGINS = {text: origin for origin, text in enumerate(_ORIGIN_TEXT)}


class Diagram(NamedTuple):
    """A position without its history. A hand counts each kind by its letter."""

    pieces: list[int]
    turn: int
    hands: tuple[dict[str, int], dict[str, int]]
    move_number: int


def _quoted(text: str) -> str:
    return repr(text if len(text) <= 24 else f"{text[:24]}...")


def parse_square(text: str) -> int:
    if text not in _SQUARES:
        raise NotationError(f"{_quoted(text)} is not a square")
    return _SQUARES[text]


def parse_move(text: str) -> int:
    if text in ("pass", "0000", "null"):
        return _PASS
    origin, target, suffix = _ORIGINS.get(text[:2]), _SQUARES.get(text[2:4]), text[4:]
    if origin is None or target is None or origin == target or suffix not in ("", "+") or (suffix and origin > 80):
        raise NotationError(f"{_quoted(text)} is not a move")
    return origin << 7 | target | (_PROMOTION if suffix else 0)


def move_text(move: int) -> str:
    if move == _PASS:
        return "pass"
    return _ORIGIN_TEXT[move >> 7 & 127] + SQUARE_TEXT[move & 127] + ("+" if move & _PROMOTION else "")


def yaneuraou_move(move: int) -> int:
    """In its 16 bits, a drop has its kind for an origin, and a flag; the flag for promotion is the next."""
    origin = move >> 7 & 127
    return move - (80 << 7) + _PROMOTION if origin > 80 else move + (move & _PROMOTION)


def yaneuraou_move_text(move: int) -> str:
    """`none` for 16 bits that are no move."""
    flags, origin, target = move >> 14, move >> 7 & 127, move & 127
    if target > 80 or flags == 3 or not (0 < origin < 8 if flags == 1 else target != origin < 81):
        return "none"
    return move_text((origin + 80 * (flags == 1)) << 7 | target | _PROMOTION * (flags == 2))


def parse_sfen(sfen: str) -> Diagram:
    if len(sfen) > 1000:
        raise NotationError("the SFEN is longer than 1000 characters")
    fields = sfen.split()
    if len(fields) not in (3, 4):
        raise NotationError(f"an SFEN has a board, a turn, hands and a move number, not {len(fields)} fields")
    if fields[1] not in ("b", "w"):
        raise NotationError(f"the turn in an SFEN is b or w, not {_quoted(fields[1])}")
    number = fields[3] if len(fields) == 4 else "1"
    if not re.fullmatch("[0-9]+", number) or int(number) > _MAX_MOVE_NUMBER:
        raise NotationError(f"the move number {_quoted(number)} is not a number up to {_MAX_MOVE_NUMBER}")
    diagram = Diagram(_parse_board(fields[0]), "bw".index(fields[1]), _parse_hands(fields[2]), max(1, int(number)))
    _check_set(diagram)
    return diagram


def _parse_board(text: str) -> list[int]:
    rows = text.split("/")
    if len(rows) != 9:
        raise NotationError(f"the board in an SFEN has 9 ranks, not {len(rows)}")
    pieces = [0] * 81
    for rank, row in enumerate(rows):
        cells: list[int] = []
        for token in re.findall(r"\+?.", row):
            if token in _PIECES:
                cells.append(_PIECES[token])
            elif token in "123456789":
                cells += [0] * int(token)
            else:
                raise NotationError(f"{_quoted(token)} on rank {_RANKS[rank]} is not a piece")
        if len(cells) != 9:
            raise NotationError(f"rank {_RANKS[rank]} has {len(cells)} squares, not 9")
        pieces[rank::9] = reversed(cells)
    return pieces


def _parse_hands(text: str) -> tuple[dict[str, int], dict[str, int]]:
    if not re.fullmatch("-|(?:(?:[1-9][0-9]?)?[RBGSNLPrbgsnlp])+", text):
        raise NotationError(f"{_quoted(text)} is not a list of pieces in hand")
    hands: tuple[Counter[str], Counter[str]] = (Counter(), Counter())
    for number, letter in re.findall("([0-9]*)([A-Za-z])", text):
        hands[letter.islower()][letter.upper()] += int(number or 1)
    return hands


def _check_set(diagram: Diagram) -> None:
    for king, side in (("K", "Black"), ("k", "White")):
        if diagram.pieces.count(_PIECES[king]) > 1:
            raise NotationError(f"{side} has more than one king")
    counts = Counter(PIECE_TEXT[piece][-1].upper() for piece in diagram.pieces if piece)
    for hand in diagram.hands:
        counts.update(hand)
    for letter, most in _A_SET.items():
        if counts[letter] > most:
            raise NotationError(f"{counts[letter]} {_NAMES[letter]} are more than the {most} of a set")


def _hand_text(hand: dict[str, int]) -> str:
    return "".join(f"{hand[kind] if hand[kind] > 1 else ''}{kind}" for kind in _HAND_ORDER if hand.get(kind))


def _rows(diagram: Diagram) -> list[list[str]]:
    return [[PIECE_TEXT.get(piece, ".") for piece in reversed(diagram.pieces[rank::9])] for rank in range(9)]


def sfen_text(diagram: Diagram) -> str:
    board = re.sub(r"\.+", lambda gap: str(len(gap[0])), "/".join("".join(row) for row in _rows(diagram)))
    hands = _hand_text(diagram.hands[0]) + _hand_text(diagram.hands[1]).lower()
    # Whatever we write, we can read again.
    return f"{board} {'bw'[diagram.turn]} {hands or '-'} {min(diagram.move_number, _MAX_MOVE_NUMBER)}"


def picture(diagram: Diagram) -> str:
    """The board in ASCII, as Black sees it."""
    edge = f"+{'-' * 28}+"
    rows = zip(_rows(diagram), _RANKS, strict=True)
    return "\n".join(
        [
            f"White's hand: {_hand_text(diagram.hands[1]).lower() or '-'}",
            " " + "".join(f"{file:3}" for file in range(9, 0, -1)),
            edge,
            *(f"|{''.join(f'{cell:>3}' for cell in row)} | {rank}" for row, rank in rows),
            edge,
            f"Black's hand: {_hand_text(diagram.hands[0]) or '-'}",
            f"{('Black', 'White')[diagram.turn]} to play move {diagram.move_number}",
        ]
    )
