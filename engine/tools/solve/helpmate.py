"""Helpmates, by TDS-IDA* on any number of ranks."""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Callable, Iterator

from cython_ext import Move, Position
from engine.cluster.calls import Call, RankPool
from engine.cluster.launch import ClusterError
from engine.core.mate_task import check_problem
from engine.system.memory import can_be_had
from engine.tools.solve.answer import Answer, Solver
from engine.tools.solve.problems import Problem
from engine.tools.terminal import UserError
from searchers.tds.ida import ida_star, new_ranks


def solve_helpmate(call: Call, sfen: str, megabytes: int) -> tuple[str, list[str]]:
    """On every rank."""
    communicator = call.communicator
    [rank] = new_ranks(Position(sfen), [communicator.rank], communicator.ranks, megabytes << 20)
    try:
        call.count_nodes = lambda: rank.work_done
        status, moves = ida_star(rank, communicator, call.should_stop)
        return status, [*map(str, moves)]
    finally:
        # The rank's table must not outlive the problem.
        call.count_nodes = rank.work_done.__int__


@contextlib.contextmanager
def helpmate_solver(flags: argparse.Namespace) -> Iterator[Solver]:
    def solve(problem: Problem, show_nodes: Callable[[int], None]) -> Answer:
        check_problem(problem.position)
        try:
            status, moves = pool.call(solve_helpmate, problem.position.sfen(), flags.hash, seconds=flags.seconds)
        except ClusterError as error:
            raise ValueError(error) from None
        return Answer("helpmate" if moves else status, tuple(map(Move, moves)), pool.nodes, is_shortest=True)

    if not can_be_had(flags.hash):
        raise UserError(f"--hash {flags.hash} is more memory than is free")
    with RankPool(flags.ranks, flags.host_file, flags.hash) as pool:
        yield solve
