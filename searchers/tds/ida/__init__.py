"""TDS-IDA* (Romein, Plaat, Bal and Schaeffer, 1999): the shortest way to a goal, for one player.

`_handlers.pyx` is the search, and `_puzzles.pyx` has the helpmate, and the adapter for a puzzle written in Python.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Literal, NamedTuple, Protocol

from cython_ext import Position
from searchers.communicator import Communicator
from searchers.tds._cursor import Cursor
from searchers.tds.ida._handlers import LONGEST_SOLUTION, IdaRank
from searchers.tds.ida._puzzles import Helpmate, PythonPuzzle
from searchers.tds.loop import FinishRound, RankLoop

__all__ = ["IdaRank", "Puzzle", "Solution", "deepen", "ida_star", "new_ranks"]

# A helpmate's last two plies are too cheap to be worth a message or an entry.
_LOCAL_PLIES = 2


class Puzzle(Protocol):
    """A state is an int, or a tuple of them, so that it has the same hash on every rank."""

    start: Any

    def moves(self, state: Any, /) -> Iterable[int]:
        """Each from 0 to 65,534."""

    def after(self, state: Any, move: int, /) -> Hashable: ...

    def estimate(self, state: Any, /) -> int:
        """Never more than the moves that are still needed, and 0 only at a goal."""


class Solution(NamedTuple):
    status: Literal["solved", "none", "timeout"]
    moves: tuple[Any, ...] = ()


def new_ranks(puzzle: Position | Puzzle, numbers: Iterable[int], ranks: int, table_bytes: int) -> list[IdaRank]:
    """Of a shogi position, the helpmate is wanted."""
    is_shogi = isinstance(puzzle, Position)
    cursor = Cursor(Helpmate(puzzle) if isinstance(puzzle, Position) else PythonPuzzle(puzzle))
    return [IdaRank(cursor, number, ranks, table_bytes, _LOCAL_PLIES * is_shogi) for number in numbers]


def deepen(first: IdaRank, finish_round: FinishRound) -> Solution:
    """Iterative deepening, on rank 0. Each round's bound is the least that went beyond the last."""
    bound: int | None = 0
    while bound is not None and bound <= LONGEST_SOLUTION:
        first.start_round(bound)
        if not finish_round():
            break
        if first.solution is not None:
            return Solution("solved", first.solution)
        bound = first.next_bound
    return Solution("none" if bound is None else "timeout")


def ida_star(rank: IdaRank, communicator: Communicator, should_stop: Callable[[], object]) -> Solution:
    """Every rank calls it. Rank 0 has the answer, and the others go on until they are told to stop."""
    loop = RankLoop(rank, communicator, should_stop)
    if rank.number:
        loop.serve()
        return Solution("timeout")
    return deepen(rank, loop.finish_round)
