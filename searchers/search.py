"""The one place where a search is put together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias

from cython_ext import Evaluation, Move, Position, TranspositionTable
from searchers.limits import Limits, Line
from searchers.thread import _Search

STACK_BYTES = 16 << 20
"""For a thread that searches. Searches recurse, and macOS and Windows give a thread as little as half a megabyte."""

SharedState: TypeAlias = _Search
"""What the threads of one search share: the stop flag, the clock, the node count and the reports."""


class WorkerGroup(Protocol):
    """The threads beside the MainThread. `start` has worker i call `searcher.search(shared.thread(i))`."""

    def __len__(self) -> int: ...
    def start(self, shared: SharedState) -> None: ...
    def wait(self) -> None: ...


def new_search(
    position: Position,
    limits: Limits,
    table: TranspositionTable,
    evaluation: Evaluation,
    *,
    root_moves: Sequence[Move] | None = None,
    workers: WorkerGroup | None = None,
    on_lines: Callable[[tuple[Line, ...]], object] | None = None,
    on_info: Callable[[str], object] | None = None,
) -> SharedState:
    """Ages the table and starts the clock. `searcher.think(shared.thread(0))` then runs the search.

    `on_lines` gets each `report` of the MainThread, and `on_info` each `info` of any thread, on that thread.
    """

    def on_report(report: tuple[Line, ...] | str) -> None:
        if isinstance(report, str):
            if on_info:
                on_info(report)
        elif on_lines:
            on_lines(report)

    moves = position.legal_moves() if root_moves is None else root_moves
    table.new_search()
    return _Search(position, moves, limits, table, evaluation, workers, on_report)
