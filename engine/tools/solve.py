"""`kodachi solve`: mate problems from the command line or a file."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cython_ext import Color, Move, Position
from engine.core.mate_task import check_problem
from engine.core.results import Progress
from engine.records.japanese import move_name
from engine.records.lists import read_problems
from engine.records.positions import read_any_position
from engine.tools import terminal
from engine.tools.engines import open_engine, raise_first
from engine.tools.terminal import UserError, number

_VERDICTS = {"none": "no mate", "timeout": "undecided"}


class _Problem(NamedTuple):
    place: str
    """What goes before its answer or its error."""
    text: str


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="kodachi solve", description="Solves mate problems for the side to move.")
    parser.add_argument("problem", nargs="+", metavar="SFEN|FILE", help="positions, or files with one on each line")
    parser.add_argument("--seconds", type=number(float, 0.001, 1e6), default=60, help="a problem (default: 60)")
    parser.add_argument("--shortest", action="store_true", help="search on for the shortest mate")
    parser.add_argument("--japanese", action="store_true", help="write the moves as a Japanese record does")
    parser.add_argument("--threads", type=number(int, 1, 1024), default=1)
    parser.add_argument("--hash", type=number(int, 1, 1 << 20), default=256, metavar="MB", help="(default: 256)")
    flags = parser.parse_args(arguments)
    return terminal.run("solve", lambda: _solve_all(_problems(flags.problem), flags))


def _problems(arguments: Sequence[str]) -> list[_Problem]:
    """An SFEN or a path that was given without quotes arrives in pieces."""
    joined = " ".join(arguments)
    is_one = os.path.exists(joined) or (_is_position(joined) and not any(map(_is_whole, arguments[1:])))
    sources, problems = [joined] if is_one else arguments, []
    for index, source in enumerate(sources, 1):
        if _is_position(source) and not os.path.exists(source):
            problems.append(_Problem(f"position {index}: " * (len(sources) > 1), source))
        else:
            file = f"{source}, " * (len(sources) > 1)
            problems += [_Problem(f"{file}line {line.number}: ", line.text) for line in read_problems(Path(source))]
    return problems


def _is_whole(argument: str) -> bool:
    return os.path.isfile(argument) or (" " in argument and _is_position(argument))


def _is_position(text: str) -> bool:
    is_sfen = text.count("/") >= 2 and text.split()[1:2] in (["b"], ["w"])
    return is_sfen or text.startswith(("position ", "startpos", "sfen "))


def _solve_all(problems: Sequence[_Problem], flags: argparse.Namespace) -> None:
    bad = 0
    options = {"USI_Hash": flags.hash, "Threads": flags.threads, "ShortestMate": flags.shortest}
    with open_engine(options) as engine, terminal.bar("solving", len(problems)) as show:
        for done, problem in enumerate(problems):
            show(done)
            try:
                position = read_any_position(problem.text)
                check_problem(position)
            except ValueError as error:
                if not problem.place:
                    raise UserError(error) from None
                print(f"kodachi solve: error: {problem.place}{error}", file=sys.stderr)
                bad += 1
                continue
            on_progress = partial(_show_nodes, partial(show, done))
            result = engine.solve(position, movetime=1000 * flags.seconds, on_progress=on_progress)
            raise_first(result.errors)
            verdict = _VERDICTS.get(result.status) or _mate_text(position, result.moves, flags.japanese)
            terminal.say(problem.place + verdict)
    if bad:
        raise UserError(f"{bad} of {len(problems)} problems could not be read")


def _show_nodes(note: Callable[[str], None], progress: Progress) -> None:
    note(f"{progress.statistics.nodes:,} nodes")


def _mate_text(position: Position, moves: Sequence[Move], japanese: bool) -> str:
    board, names = position.copy(), []
    for move in moves:
        names.append(("▲" if board.turn == Color.BLACK else "△") + move_name(board, move) if japanese else str(move))
        board.push(move)
    return f"mate in {len(names)}: {' '.join(names)}"
