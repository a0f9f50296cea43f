"""What is found for a problem, and how it is written: as a line of text, or as JSON."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from cython_ext import Color, Move, Position
from cython_ext.japanese import move_name
from engine.tools.solve.problems import Problem


class Answer(NamedTuple):
    status: Literal["mate", "hisshi", "helpmate", "none", "timeout", "error"]
    moves: tuple[Move, ...] = ()
    nodes: int = 0
    error: str = ""


Solver = Callable[[Problem, Callable[[int], None]], Answer]
"""It tells the callback its nodes now and then, and raises ValueError for a position that is no such problem."""


def as_json(answer: Answer, place: str) -> str:
    fields = {"place": place, "status": answer.status, "moves": [*map(str, answer.moves)], "cooks": []}
    return json.dumps(fields | ({"error": answer.error} if answer.error else {"nodes": answer.nodes}))


def as_text(answer: Answer, problem: Problem, *, goal: str, japanese: bool) -> str:
    """`goal` is what was looked for, such as "mate"."""
    place = f"{problem.place}: " if problem.place else ""
    if not answer.moves:
        return place + (f"no {goal}" if answer.status == "none" else "undecided")
    names = " ".join(_names(problem.position, answer.moves, japanese))
    return f"{place}{answer.status} in {len(answer.moves)}: {names}"


def _names(position: Position, moves: Sequence[Move], japanese: bool) -> Iterator[str]:
    board = position.copy()
    for move in moves:
        yield ("▲" if board.turn == Color.BLACK else "△") + move_name(board, move) if japanese else str(move)
        board.push(move)
