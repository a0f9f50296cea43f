"""The lines of a `.db` file. All that matters in them is ASCII, so they stay bytes and no comment is decoded."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from cython_ext import Position

# A BOM, a full-width blank (0x81 0x40 in cp932) and DOS's end of file all become blanks.
_TO_BLANKS = bytes(32 if byte > 126 or byte in b"@\x1a" else byte for byte in range(256))
_POSITION = re.compile(rb"sfen\s+(\S+)\s+([bw])\s+(-|(?:\d{0,2}[RBGSNLPrbgsnlp])+)(?:\s+-?\d+)?")
_MOVE = rb"(?:[1-9][a-i][1-9][a-i]\+?|[RBGSNLP]\*[1-9][a-i]|[Nn]one|resign|win)"
_MOVE_LINE = re.compile(
    rb"%b(?:\s+%b(?:\s+%b(?:\s+%b(?:\s+%b(?:\s.*)?)?)?)?)?"
    % (_MOVE, _MOVE, *[rb"(?:[-+]?\d{1,20}|[Nn]one)"] * 2, rb"(?:\+?\d{1,20}|[Nn]one)")
)
_RANK = re.compile(rb"(?:[1-9KkGg]|\+?[RBSNLPrbsnlp])+")
_HELD = re.compile(rb"(\d*)(\D)")
_HAND_ORDER = b"RBGSNLPrbgsnlp"


class BookError(Exception):
    """A file that cannot serve as a book. The message follows its name."""


class Key(NamedTuple):
    """A position without its move number."""

    board: bytes
    """With the turn. A blank sorts before all else in an SFEN, so a sorted book is sorted by this too."""
    hands: bytes

    def sfen(self) -> str:
        return f"{self.board.decode()} {self.hands.decode() or '-'}"

    def position(self) -> Position:
        return Position(self.sfen())


class BookMove(NamedTuple):
    """A move line. `move` and `ponder` need not be legal, and may be a word for "no move"."""

    move: str
    ponder: str
    score: int
    depth: int | None
    """None in a format that has no depths."""
    frequency: int


def content(line: bytes) -> bytes:
    """The line without its comment and the blanks around it. The functions below take lines in this form."""
    return line.partition(b"#")[0].partition(b"//")[0].translate(_TO_BLANKS).strip()


def starts_position(line: bytes) -> bool:
    """True of a broken `sfen` line too, whose moves must not go to the position before it."""
    return line.startswith(b"sfen") or (b"/" in line and line.count(b"/") > 3 and not is_move(line))


def parse_key(line: bytes) -> Key | None:
    found = _POSITION.fullmatch(line)
    if not found or len(ranks := found[1].split(b"/")) != 9 or not all(map(_is_rank, ranks)):
        return None
    return Key(b"%b %b" % found.group(1, 2), _in_standard_order(found[3]))


def is_move(line: bytes) -> bool:
    return _MOVE_LINE.fullmatch(line) is not None


def parse_entries(lines: Iterable[bytes]) -> list[BookMove]:
    return [_parse_entry(line.decode()) for line in lines if is_move(line)]


def _parse_entry(line: str) -> BookMove:
    fields = line.split()
    if 2 < len(fields) < 5:
        # ShogiHome 1.20 left a missing score or depth empty. The first gap shows how wide one separator is.
        spaced = line.split(line[len(fields[0]) : line.index(fields[1], len(fields[0]))])
        if len(spaced) == 5 and [field for field in spaced if field] == fields:
            fields = spaced
    move, ponder, score, depth, frequency = [*fields, "", "", "", ""][:5]
    return BookMove(move, ponder, _number(score, 0), _number(depth, 0), max(0, _number(frequency, 1)))


def _number(field: str, default: int) -> int:
    return default if field in ("", "none", "None") else int(field)


@lru_cache(maxsize=4096)
def _is_rank(text: bytes) -> bool:
    squares = sum(int(cell) if cell.isdigit() else 1 for cell in text.replace(b"+", b"").decode())
    return squares == 9 and _RANK.fullmatch(text) is not None


@lru_cache(maxsize=4096)
def _in_standard_order(hands: bytes) -> bytes:
    """One letter for each piece, so that `2Pb`, `b2P` and `PPb` are the same."""
    pieces = b"".join(letter * int(count or 1) for count, letter in _HELD.findall(hands.strip(b"-")))
    return bytes(sorted(pieces, key=_HAND_ORDER.index))
