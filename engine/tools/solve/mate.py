"""Mates by checks, as a composer counts them, and hisshi."""

from __future__ import annotations

import argparse
import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Final

from engine.core.mate_task import check_problem
from engine.tools.engines import open_engine, raise_first
from engine.tools.solve.answer import Answer, Solver
from engine.tools.solve.problems import Problem
from searchers.dfpn.problems import ProblemSolver, Verdict


@contextlib.contextmanager
def mate_solver(flags: argparse.Namespace) -> Iterator[Solver]:
    """The Engine finds the mate, as `go mate` does. The conventions then have a table of their own."""

    def solve(problem: Problem, show_nodes: Callable[[int], None]) -> Answer:
        position, deadline, nodes = problem.position, time.monotonic() + flags.seconds, solver.nodes
        result = engine.solve(
            position, movetime=1000 * flags.seconds, on_progress=lambda progress: show_nodes(progress.statistics.nodes)
        )
        raise_first(result.errors)
        answer = Answer(result.status, result.moves, is_shortest=result.is_shortest and flags.count_futile)
        if answer.moves and not flags.count_futile:
            seconds = min(deadline - time.monotonic(), flags.seconds if flags.shortest else flags.shorten)
            if found := solver.composers_line(position, len(answer.moves), seconds):
                answer = answer._replace(moves=found[0], is_shortest=found[1])
        if problem.recorded:
            answer = _with_verdict(answer, verdict := solver.judge(position, problem.recorded, flags.seconds))
            if verdict and verdict.holds and not flags.count_futile:
                answer = _by_the_record(answer, problem)
        if answer.moves and flags.cooks:
            cooks, are_all = solver.cooks(position, answer.moves, flags.seconds)
            answer = answer._replace(cooks=tuple(cooks), has_all_cooks=are_all)
        return answer._replace(nodes=result.nodes + solver.nodes - nodes)

    options = {"USI_Hash": flags.hash, "Threads": flags.threads, "ShortestMate": flags.shortest}
    with open_engine({**options, "MateShorteningTime": round(1000 * flags.shorten)}) as engine:
        solver = ProblemSolver(flags.hash)
        yield solve


def _with_verdict(answer: Answer, verdict: Verdict | None) -> Answer:
    if not verdict:
        return answer._replace(recorded="could not be checked in time")
    if not verdict.holds:
        return answer._replace(holds=False, recorded=f"does not hold: {verdict.remark}")
    return answer._replace(holds=True, recorded=f"holds; {verdict.remark}" if verdict.remark else "holds")


def _by_the_record(answer: Answer, problem: Problem) -> Answer:
    """A solution that holds is the answer where it is the shorter."""
    plies = len(problem.recorded)
    if not answer.moves or plies < len(answer.moves):
        is_shortest = answer.is_shortest and plies + 2 == len(answer.moves)
        return answer._replace(status="mate", moves=problem.recorded, is_shortest=is_shortest)
    return answer._replace(recorded=f"holds; it takes {plies} plies") if plies > len(answer.moves) else answer


@contextlib.contextmanager
def hisshi_solver(flags: argparse.Namespace) -> Iterator[Solver]:
    def solve(problem: Problem, show_nodes: Callable[[int], None]) -> Answer:
        check_problem(problem.position)
        nodes = solver.nodes
        found = solver.hisshi(problem.position, flags.seconds, flags.threats)
        if found.wins and not found.line:
            answer = solve_mate(problem._replace(recorded=()), show_nodes)
        else:
            status: Final = "hisshi" if found.wins else "timeout" if found.wins is None else "none"
            answer = Answer(status, found.line, solver.nodes - nodes, threats=found.threats, is_shortest=found.is_whole)
        if problem.recorded:
            answer = _with_verdict(answer, solver.judge_hisshi(problem.position, problem.recorded, flags.seconds))
        return answer

    with mate_solver(flags) as solve_mate:
        solver = ProblemSolver(flags.hash)
        yield solve
