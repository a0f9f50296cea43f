"""Lines and marks in a reader's notation."""

from __future__ import annotations

from collections.abc import Sequence

from cython_ext import Move, Position
from cython_ext.japanese import spoken_name
from engine.records.western import western_name
from searchers import Line

MARKS_IN_JAPANESE = {
    "inaccuracy": "疑問手",
    "mistake": "悪手",
    "blunder": "大悪手",
    "missed-mate": "詰み逃し",
    "threat": "詰めろ",
}
MARKS_IN_ENGLISH = {
    "inaccuracy": "Inaccuracy",
    "mistake": "Mistake",
    "blunder": "Blunder",
    "missed-mate": "Missed mate",
    "threat": "Threat of mate",
}
_SHOWN_PLIES = 11


def shown_moves(line: Line) -> tuple[Move, ...]:
    """The end of a long line is little more than a guess, unless it is a mate."""
    return line.pv if line.mate else line.pv[:_SHOWN_PLIES]


def move_names(position: Position, moves: Sequence[Move], *, western: bool) -> list[str]:
    """Each with the mark of its side."""
    position, names = position.copy(), []
    for move in moves:
        names.append("▲△"[position.turn] + (western_name if western else spoken_name)(position, move))
        position.push(move)
    return names
