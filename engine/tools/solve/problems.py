"""From the command line's words to problems: positions, lists of them, and records."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cython_ext import Move, Position
from engine.records import Record, scan_records
from engine.records.positions import read_any_position


class Problem(NamedTuple):
    """`place` names it among the others, and is empty if it is the only one."""

    place: str
    position: Position
    recorded: tuple[Move, ...] = ()
    """The solution that its file gives."""


def read_problems(arguments: Sequence[str]) -> Iterator[Problem | ValueError]:
    """In place of a problem that cannot be read comes an error that names it."""
    # An SFEN or a path that was given without quotes arrives in pieces.
    joined = " ".join(arguments)
    is_one = os.path.exists(joined) or (_is_position(joined) and not any(map(_is_whole, arguments[1:])))
    sources = [joined] if is_one else arguments
    for index, source in enumerate(sources, 1):
        if _is_position(source) and not os.path.exists(source):
            yield _from_text(source, f"position {index}" * (len(sources) > 1))
        else:
            among_files = len(sources) > 1 or os.path.isdir(source)
            for found in scan_records([source]):
                yield _from_record(found, among_files) if isinstance(found, Record) else found


def _from_text(text: str, place: str) -> Problem | ValueError:
    try:
        return Problem(place, read_any_position(text))
    except ValueError as error:
        return ValueError(f"{place}: {error}") if place else error


def _from_record(record: Record, among_files: bool) -> Problem:
    """The moves that follow a diagram are its solution. Those of a game or a USI line lead to the problem."""
    parts = [str(record.path)] * among_files + [f"line {record.line}"] * (record.is_listed or not record.is_alone)
    if not record.is_problem:
        return Problem(", ".join(parts), record.position_at())
    return Problem(", ".join(parts), record.start, tuple(record.moves))


def _is_whole(argument: str) -> bool:
    return os.path.exists(argument) or (" " in argument and _is_position(argument))


def _is_position(text: str) -> bool:
    is_sfen = text.count("/") >= 2 and text.split()[1:2] in (["b"], ["w"])
    return is_sfen or text.startswith(("position ", "startpos", "sfen "))
