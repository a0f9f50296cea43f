"""The positions that games are to start from, out of lists and records."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from cython_ext import Rules
from engine.records.files import scan_records
from engine.records.positions import usi_text
from engine.records.record import Record, SpecialMove
from engine.system.textfile import TextError

PLIES_OF_A_GAME = 24
"""How much of a finished game is its opening."""


def read_openings(
    path: Path, rules: Rules, plies: int | None = None, on_fault: Callable[[str], object] = lambda _: None
) -> list[str]:
    """Each as in USI's `position`, cut to `plies`. A fault refuses a file; in a folder it goes to `on_fault`."""
    openings: list[str] = []
    for found in scan_records([path]):
        try:
            if isinstance(found, TextError):
                raise found
            openings += dict.fromkeys(_openings(found, rules, plies))
        except TextError as error:
            if not os.path.isdir(path):
                raise
            on_fault(str(error))
    if not openings:
        raise TextError(f"{path} holds no openings")
    return openings


def _openings(record: Record, rules: Rules, plies: int | None) -> Iterator[str]:
    if plies is None and not record.is_listed:
        plies = 0 if record.is_problem else PLIES_OF_A_GAME if _is_finished(record) else None
    for moves in record.lines():
        position = record.start
        for move in moves[:plies]:
            position.push(move)
        position.rules = rules
        if outcome := position.outcome():
            raise TextError(f"{record.path}, line {record.line}: the game is already over ({outcome.ending.value})")
        yield usi_text(position)


def _is_finished(record: Record) -> bool:
    # GUIs close any line that has no result as interrupted.
    line = record.main_line
    has_result = line.winner is not None or line.ending not in (None, SpecialMove.INTERRUPTION)
    return has_result or bool(record.position_at().outcome())
