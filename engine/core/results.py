"""What the Engine tells its clients. All of it is data: only a client turns it into text."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from cython_ext import Move
from searchers import Line


class Message(NamedTuple):
    """A searcher's `thread.info`, or something that has gone wrong and that the Engine has worked around."""

    level: Literal["info", "warning", "error"]
    text: str


Notify = Callable[[Message], object]


class Statistics(NamedTuple):
    """What a search has spent so far. `hashfull` is in thousandths."""

    seconds: float = 0.0
    nodes: int = 0
    hashfull: int = 0


class Progress(NamedTuple):
    """`lines` are best first, and empty when there is none newer than the last."""

    lines: tuple[Line, ...]
    statistics: Statistics


class Result(NamedTuple):
    """The answer to a `go`. `move` is None when the engine resigns or declares a win by entering king.

    `lines` are best first. A level or a book may play another move than the first line's.
    """

    move: Move | None
    lines: tuple[Line, ...] = ()
    statistics: Statistics = Statistics()
    declares: bool = False
    errors: tuple[str, ...] = ()
    ponder: Move | None = None
    """The reply that it expects."""

    @property
    def resigns(self) -> bool:
        return self.move is None and not self.declares

    @property
    def score(self) -> int | None:
        return self.lines[0].score if self.lines else None

    @property
    def nodes(self) -> int:
        return self.statistics.nodes


class MateResult(NamedTuple):
    """The answer to a `go_mate`. `lines` holds the mate, if one was found."""

    status: Literal["mate", "none", "timeout"]
    lines: tuple[Line, ...] = ()
    statistics: Statistics = Statistics()
    errors: tuple[str, ...] = ()

    @property
    def moves(self) -> tuple[Move, ...]:
        return self.lines[0].pv if self.lines else ()

    @property
    def is_shortest(self) -> bool:
        """Is it proven that no mate is shorter?"""
        return bool(self.lines) and self.lines[0].bound == "exact"

    @property
    def nodes(self) -> int:
        return self.statistics.nodes
