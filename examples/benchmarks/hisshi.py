"""The nodes and the time in which lambda df-pn proves a hisshi, and in which alpha-beta scores it as a mate."""

from __future__ import annotations

import argparse
import itertools
import time
from pathlib import Path
from statistics import median

from cython_ext import Position
from engine.records import read_records
from searchers import Limits, analyse
from searchers.dfpn.problems import ProblemSolver


def first_mate_score(position: Position, most_nodes: int) -> tuple[int, float]:
    """The nodes and seconds of the least depth that gives one."""
    for depth in itertools.count(1):
        began = time.perf_counter()
        found = analyse(position, Limits(depth, most_nodes))
        if (found.lines[0].mate or 0) > 0 or found.nodes >= most_nodes or depth == 100:
            break
    return found.nodes, time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path, help="a file or a folder of records")
    parser.add_argument("--nodes", type=int, default=3_000_000, help="alpha-beta's limit, which a failure counts as")
    flags = parser.parse_args()
    ratios, failures = [], 0
    print("plies  df-pn nodes  seconds  alpha-beta nodes  seconds")
    for record in read_records(flags.problems):
        solver, began = ProblemSolver(64), time.perf_counter()
        line = solver.hisshi(record.start, 60).line
        seconds = time.perf_counter() - began
        nodes, their_seconds = first_mate_score(record.start, flags.nodes)
        print(f"{len(line):5} {solver.nodes:12,} {seconds:8.3f} {nodes:17,} {their_seconds:8.3f}", flush=True)
        ratios.append(solver.nodes / nodes)
        failures += nodes >= flags.nodes
    print(f"median ratio of nodes: {median(ratios):.3f}; alpha-beta failed on {failures} of {len(ratios)}")


if __name__ == "__main__":
    main()
