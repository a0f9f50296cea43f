"""How self-play games begin: part of a well-known line or nothing, and then a few random moves."""

from __future__ import annotations

import random
import struct
from functools import cache
from pathlib import Path

from cython_ext import Position
from cython_ext.notation import parse_move
from engine.book.joseki import DOUBLE_STATIC_ROOK, RANGING_ROOK
from engine.records import read_records
from engine.tools.learning._play import UNSCORED, Player, random_opening

LEVEL_SCORE = 200
"""An opening is level if the search scores it within this."""

_JOSEKI_SHARE = 0.7
# An evaluation may find no opening level.
_TRIES = 20


@cache
def _lines_in(path: Path) -> list[list[bytes]]:
    return [[struct.pack("<Hh", parse_move(str(move)), UNSCORED) for move in each.moves] for each in read_records(path)]


def uneven_opening(start: Position, plies: int, judge: Player, rng: random.Random) -> bytes:
    """That many random moves, whatever they do to the score."""
    return random_opening(start, b"", plies, judge, rng.getrandbits(64))[0]


def level_opening(start: Position, judge: Player, rng: random.Random) -> bytes:
    """Moves from `start`, the usual position, to one that `judge` finds level."""
    for _ in range(_TRIES):
        line, plies = b"", rng.randint(4, 20)
        if rng.random() < _JOSEKI_SHARE:
            moves = rng.choice(_lines_in(rng.choice((DOUBLE_STATIC_ROOK, RANGING_ROOK))))
            line, plies = b"".join(moves[: rng.randint(min(8, len(moves)), len(moves))]), rng.randint(3, 8)
        opening, score = random_opening(start, line, plies, judge, rng.getrandbits(64))
        if abs(score) <= LEVEL_SCORE:
            break
    return opening
