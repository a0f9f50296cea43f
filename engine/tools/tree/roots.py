"""The positions that the trees grow from."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from cython_ext import Position
from engine.records import Record, scan_records
from engine.records.positions import read_any_position
from engine.tools.terminal import UserError

_POSITION = re.compile(r"\s*(?:(?:position|startpos|sfen)\b|\S+/\S+\s+[bw]\b)")


def read_roots(source: str, ply: int | None) -> Iterator[Position | UserError]:
    """From a position's text, a file or a folder. Without `ply`, a game gives its end and a problem its diagram."""
    if _POSITION.match(source) and not os.path.exists(source):
        try:
            yield _root(read_any_position(source), ply, "--position")
        except ValueError as error:
            yield UserError(f"--position: {error}")
        return
    for found in scan_records([source]):
        if isinstance(found, Record):
            yield _root(found.position_at(), 0 if ply is None and found.is_problem else ply, found.place)
        else:
            yield UserError(found)


def _root(position: Position, ply: int | None, place: str) -> Position | UserError:
    played = len(position.moves)
    if ply is not None and ply > played:
        return UserError(f"{place}: it has {played} moves, fewer than --ply {ply}")
    for _ in range(0 if ply is None else played - ply):
        position.pop()
    if outcome := position.outcome():
        advice = "; --ply chooses an earlier position" * bool(position.moves)
        return UserError(f"{place}: the game is already over ({outcome.ending.value}){advice}")
    return position if position.legal_moves() else UserError(f"{place}: the position has no legal move")
