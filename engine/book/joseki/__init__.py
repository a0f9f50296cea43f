"""Joseki: well-known lines of both sides' moves. They hold the exchanges that no formation of one side can."""

from __future__ import annotations

import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cython_ext import Move, Position
from engine.book.choice import entries_at, line_of
from engine.book.in_memory import InMemoryBook
from searchers import Line

DOUBLE_STATIC_ROOK = Path(__file__).with_name("double_static_rook.usi")
RANGING_ROOK = Path(__file__).with_name("ranging_rook.usi")
# `kodachi book` makes it from the first of those; docs/books.md has the command.
_SCORED = DOUBLE_STATIC_ROOK.with_suffix(".db")

# A move is left out if the searches put it this far below the best, or if its line ends this badly.
_MARGIN, _LEAST_SCORE = 90, -150


@cache
def _book() -> InMemoryBook:
    return InMemoryBook(_SCORED.read_bytes().splitlines(), on_warning=lambda _: None)


def joseki_line(position: Position, root_moves: Sequence[Move], seed: int) -> Line | None:
    """One of the known moves that are sound, drawn by the number of lines that play it."""
    sfen = position.sfen()
    entries = entries_at(_book(), sfen)
    least = max([_LEAST_SCORE, *(entry.score - _MARGIN for entry in entries)])
    sound = [entry for entry in entries if entry.frequency and entry.score >= least and Move(entry.move) in root_moves]
    if not sound:
        return None
    [chosen] = random.Random(f"{seed} {sfen}").choices(sound, [entry.frequency for entry in sound])
    return line_of(sfen, chosen)
