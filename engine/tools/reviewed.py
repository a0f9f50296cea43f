"""The KIF files that `review` leaves beside the games that they copy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from engine.records import Record
from engine.system.textfile import TextError

SUFFIX = ".review"


def without_copies(found: Iterable[Record | TextError]) -> Iterator[Record | TextError]:
    """Those files come last, and only where nothing else has their game, which must not count twice."""
    seen, reviewed = set[int](), list[Record]()
    for each in found:
        if isinstance(each, Record) and each.path.stem.endswith(SUFFIX):
            reviewed.append(each)
            continue
        if isinstance(each, Record):
            seen.add(_game_of(each))
        yield each
    for record in reviewed:
        if _game_of(record) not in seen:
            seen.add(_game_of(record))
            yield record


def _game_of(record: Record) -> int:
    return hash((record.start.key, *map(str, record.moves)))
