"""Mates by checks, as `go mate` finds them."""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Callable, Iterator

from engine.tools.engines import open_engine, raise_first
from engine.tools.solve.answer import Answer, Solver
from engine.tools.solve.problems import Problem


@contextlib.contextmanager
def mate_solver(flags: argparse.Namespace) -> Iterator[Solver]:
    def solve(problem: Problem, show_nodes: Callable[[int], None]) -> Answer:
        result = engine.solve(
            problem.position,
            movetime=1000 * flags.seconds,
            on_progress=lambda progress: show_nodes(progress.statistics.nodes),
        )
        raise_first(result.errors)
        return Answer(result.status, result.moves, result.nodes)

    with open_engine({"USI_Hash": flags.hash, "Threads": flags.threads, "ShortestMate": flags.shortest}) as engine:
        yield solve
