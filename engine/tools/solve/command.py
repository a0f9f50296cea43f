"""The flags, and the loop over the problems."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from engine.core.options import MOST_RANKS
from engine.tools import terminal
from engine.tools.solve.answer import Answer, Solver, as_json, as_text
from engine.tools.solve.helpmate import helpmate_solver
from engine.tools.solve.mate import hisshi_solver, mate_solver
from engine.tools.solve.problems import Problem, read_problems
from engine.tools.terminal import UserError, number

_SOLVERS = {"mate": mate_solver, "hisshi": hisshi_solver, "helpmate": helpmate_solver}
"""By `flags.goal`. Each takes the flags, and is a context manager for a Solver."""


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="kodachi solve", description="Solves problems for the side to move.")
    add, add_goal = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("problem", nargs="+", metavar="SFEN|FILE|FOLDER", help="positions, or KIF, KI2, CSA or SFEN files")
    parser.set_defaults(goal="mate")
    add_goal("--hisshi", dest="goal", action="store_const", const="hisshi", help="win by checks and threats of mate")
    add_goal("--helpmate", dest="goal", action="store_const", const="helpmate", help="both sides work toward the mate")
    add_goal("--cooks", action="store_true", help="list the other checks that also mate")
    add("--threats", type=number(int, 1, 100), metavar="N", help="for --hisshi, at most so many (any number)")
    add("--seconds", type=number(float, 0.001, 1e6), default=60, help="a problem (default: 60)")
    add("--shorten", type=number(float, 0, 3600), default=2, metavar="SECONDS", help="after the first mate (2)")
    add("--shortest", action="store_true", help="search on for the shortest mate, for all of --seconds")
    add("--count-futile", action="store_true", help="count futile interpositions, as `go mate` does")
    add("--japanese", action="store_true", help="write the moves as a Japanese record does")
    add("--json", action="store_true", help="write one JSON object a line for each problem")
    add("--threads", type=number(int, 1, 1024), default=1)
    add("--ranks", type=number(int, 1, MOST_RANKS), default=1, metavar="N", help="for --helpmate, in an MPI job")
    add("--host-file", type=Path, metavar="FILE", help="for those ranks")
    add("--hash", type=number(int, 1, 1 << 20), default=256, metavar="MB", help="(default: 256)")
    flags = parser.parse_intermixed_args(arguments)
    if flags.goal != "helpmate" and (flags.ranks > 1 or flags.host_file):
        parser.error("only --helpmate runs on ranks")
    return terminal.run("solve", lambda: _solve_all(list(read_problems(flags.problem)), flags))


def _solve_all(problems: Sequence[Problem | ValueError], flags: argparse.Namespace) -> None:
    bad = 0
    with _SOLVERS[flags.goal](flags) as solver, terminal.bar("solving", len(problems)) as show:
        for done, problem in enumerate(problems):
            show(done)
            answer = _answer(solver, problem, partial(show, done))
            if flags.json:
                terminal.say(as_json(answer, problem.place if isinstance(problem, Problem) else ""))
            elif isinstance(problem, Problem) and not answer.error:
                terminal.say(as_text(answer, problem, goal=flags.goal, japanese=flags.japanese))
                # A program that reads the output expects one line for a mate, and no remark on a good one.
                if answer.status == "mate" and (sys.stdout.isatty() or not answer.is_shortest):
                    print(f"  {'' if answer.is_shortest else 'not '}proven shortest", file=sys.stderr, flush=True)
            if answer.error:
                if len(problems) == 1:
                    raise UserError(answer.error)
                terminal.complain("solve", answer.error)
                bad += 1
    if bad:
        raise UserError(f"{bad} of {len(problems)} problems got an error")


def _answer(solver: Solver, problem: Problem | ValueError, note: Callable[[str], None]) -> Answer:
    if isinstance(problem, ValueError):
        return Answer("error", error=str(problem))
    try:
        return solver(problem, lambda nodes: note(f"{nodes:,} nodes"))
    except UserError:
        raise  # no fault of this problem's
    except ValueError as error:
        return Answer("error", error=f"{problem.place}: {error}" if problem.place else str(error))
