"""Reads a list with a position or a game on each line, as in USI's `position`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from engine.records.positions import first_position, read_any_position
from engine.records.record import Record, SpecialMove, Step, Variation
from engine.system.textfile import TextError, TextLine

_POSITION = re.compile(r"(?:position\s+)?(?:startpos\b|sfen\s|[\w+]{1,18}(?:/[\w+]{1,18}){8}\s)", re.ASCII)
_ENDINGS = {
    **dict.fromkeys(["resign", "lose"], SpecialMove.RESIGNATION),
    **dict.fromkeys(["rep_draw", "sennichite"], SpecialMove.REPETITION),
    **dict.fromkeys(["draw", "jishogi"], SpecialMove.IMPASSE),
    **dict.fromkeys(["timeout", "time_up"], SpecialMove.TIME_UP),
    **dict.fromkeys(["rep_lose", "illegal_move"], SpecialMove.FOUL_LOSS),
    "rep_win": SpecialMove.FOUL_WIN,
    "win": SpecialMove.DECLARATION,
    "break": SpecialMove.INTERRUPTION,
    "mate": SpecialMove.MATE,
}


def is_list_line(line: TextLine) -> bool:
    return any(_POSITION.match(cell.strip()) for cell in _without_comment(line.text).split("\t"))


def read_list(lines: Sequence[TextLine]) -> Iterator[Record | TextError]:
    for line in lines:
        if text := _without_comment(line.text):
            try:
                yield _read_row(line, text)
            except ValueError as error:
                yield line.error(error)


def _without_comment(text: str) -> str:
    # Two slashes inside an SFEN are a missing rank.
    return re.split(r"#|//(?![\w+]*/)", text, maxsplit=1)[0].strip()


def _read_row(line: TextLine, text: str) -> Record:
    """In a table with tabs, the position is one of the cells, and the others become comments."""
    try:
        return _record(line, text, [])
    except ValueError:
        cells = [cell.strip() for cell in text.split("\t")]
        cell = next(filter(_POSITION.match, cells), None)
        # Tabs may also part the words of a game, whose fault must not be hidden.
        if cell is None or ("moves" in text.split() and not re.search(" moves .", cell)):
            raise
        return _record(line, cell, [other for other in cells if other and other != cell])


def _record(line: TextLine, text: str, comments: list[str]) -> Record:
    position = read_any_position(text)
    ending = _ENDINGS.get(text.split()[-1])
    main_line = Variation(0, [Step(move) for move in position.moves], opening_comments=comments)
    main_line.ending, main_line.winner = ending, ending.winner(position.turn) if ending else None
    return Record(first_position(position).sfen(), main_line, path=line.path, line=line.number, is_listed=True)
