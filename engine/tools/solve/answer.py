"""What is found for a problem, and how it is written: as a line of text, or as JSON."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from cython_ext import Color, Move, Position
from cython_ext.japanese import move_name
from engine.tools.solve.problems import Problem
from searchers.dfpn.problems import Cook


class Answer(NamedTuple):
    status: Literal["mate", "hisshi", "helpmate", "none", "timeout", "error"]
    moves: tuple[Move, ...] = ()
    nodes: int = 0
    error: str = ""
    is_shortest: bool = False
    threats: int = 0
    cooks: tuple[Cook, ...] = ()
    has_all_cooks: bool | None = None
    """None if none was looked for."""
    holds: bool | None = None
    recorded: str = ""
    """What is to be said of the recorded solution."""


Solver = Callable[[Problem, Callable[[int], None]], Answer]
"""It tells the callback its nodes now and then, and raises ValueError for a position that is no such problem."""


def as_json(answer: Answer, place: str) -> str:
    fields: dict[str, object] = {"place": place, "status": answer.status, "moves": [*map(str, answer.moves)]}
    fields["cooks"] = [{"ply": ply, "move": str(move)} for ply, move in answer.cooks]
    others = {
        "error": answer.error or None,
        "shortest": answer.is_shortest if answer.moves else None,
        "threats": answer.threats if answer.status == "hisshi" else None,
        "all_cooks": answer.has_all_cooks,
        "holds": answer.holds,
        "recorded": answer.recorded or None,
        "nodes": None if answer.error else answer.nodes,
    }
    return json.dumps(fields | {name: value for name, value in others.items() if value is not None})


def as_text(answer: Answer, problem: Problem, *, goal: str, japanese: bool) -> str:
    """`goal` is what was looked for, such as "mate"."""
    place = f"{problem.place}: " if problem.place else ""
    if answer.moves:
        first = f"{answer.status} in {len(answer.moves)}: {' '.join(_names(problem.position, answer.moves, japanese))}"
    else:
        first = f"no {goal}" if answer.status == "none" else "undecided"
    return "\n  ".join([place + first, *_remarks(answer, problem.position, japanese)])


def _remarks(answer: Answer, position: Position, japanese: bool) -> Iterator[str]:
    if answer.status == "hisshi":
        threats = f"the fewest threats of mate: {answer.threats or 'only answers to checks'}"
        yield threats + "; the time ran out before the line's end" * (not answer.is_shortest)
    if answer.recorded:
        yield f"the recorded solution {answer.recorded}"
    for ply, move in answer.cooks:
        yield f"cook at move {ply}: {[*_names(position, (*answer.moves[: ply - 1], move), japanese)][-1]}"
    if answer.has_all_cooks is False:
        yield "the time ran out before every check was tried for a cook"
    elif answer.has_all_cooks and not answer.cooks:
        yield "no cook"


def _names(position: Position, moves: Sequence[Move], japanese: bool) -> Iterator[str]:
    board = position.copy()
    for move in moves:
        yield ("▲" if board.turn == Color.BLACK else "△") + move_name(board, move) if japanese else str(move)
        board.push(move)
