"""An Engine for each core, for the tools that search many positions."""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property
from queue import SimpleQueue
from typing import TypeVar

from cython_ext import Move, Position
from engine.core.engine import Engine
from engine.core.evaluations import SHIPPED
from engine.core.threads import CORES
from engine.tools.engines import open_engine, raise_first
from engine.tools.terminal import name_and_value, number
from searchers import Line
from searchers.dfpn import MateSolver

_Job = TypeVar("_Job")
_Answer = TypeVar("_Answer")
_NODES_A_MEGABYTE = 25_000


def add_search_flags(parser: argparse.ArgumentParser, nodes: int) -> None:
    add = parser.add_argument_group("the search").add_argument
    add("--nodes", type=number(int, 100, 10**10), default=nodes, metavar="N", help="for a position (%(default)s)")
    add("--threads", type=number(int, 1, 1024), default=CORES, metavar="N", help="positions at once (every core)")
    add("--eval", default=SHIPPED, metavar="NAME", help="shipped, handcrafted, a plug-in, or a network (%(default)s)")
    add("-o", "--option", type=name_and_value, action="append", default=[], metavar="NAME=VALUE", help="the engine's")


class Analyst:
    """What one thread of the pool works with."""

    def __init__(self, engine: Engine, nodes: int) -> None:
        self.engine, self.nodes = engine, nodes

    @cached_property
    def solver(self) -> MateSolver:
        return MateSolver(self.engine.options["USI_Hash"] // 2 or 1)

    def search(self, position: Position, among: Sequence[Move | str] = (), effort: int = 1) -> Line:
        """The best line, which has no moves if the side to move is mated or can declare a win."""
        result = self.engine.analyse(position, nodes=effort * self.nodes, searchmoves=among, multipv=1)
        raise_first(result.errors)
        return result.lines[0]


class AnalysisPool(contextlib.ExitStack):
    """It takes the flags of `add_search_flags`. Searches release the GIL, so threads are enough."""

    def __init__(self, flags: argparse.Namespace) -> None:
        super().__init__()
        self.size: int = flags.threads
        self._idle: SimpleQueue[Analyst] = SimpleQueue()
        self._threads = ThreadPoolExecutor(self.size)
        megabytes = max(16, min(flags.nodes // _NODES_A_MEGABYTE, 256))
        options = {"EvalFile": flags.eval, "USI_Hash": megabytes, **dict(flags.option), "USI_AnalyseMode": True}
        with contextlib.ExitStack() as engines:
            for _ in range(self.size):
                engine = engines.enter_context(open_engine(options, plugins=True))
                # One copy of the network serves all.
                options["EvalFile"] = engine.evaluation
                self._idle.put(Analyst(engine, flags.nodes))
            self.push(engines.pop_all())
        self.callback(self._threads.shutdown, wait=False, cancel_futures=True)

    def map(self, work: Callable[[Analyst, _Job], _Answer], jobs: Iterable[_Job]) -> Iterator[_Answer]:
        """In the order of the jobs. Each starts with an empty table, so no answer depends on the number of threads."""
        for future in [self._threads.submit(self._run, work, job) for job in jobs]:
            # With a timeout, because Windows does not interrupt an endless wait.
            while wait([future], 0.2).not_done:
                pass
            yield future.result()

    def _run(self, work: Callable[[Analyst, _Job], _Answer], job: _Job) -> _Answer:
        analyst = self._idle.get()
        try:
            analyst.engine.new_game()
            return work(analyst, job)
        finally:
            self._idle.put(analyst)
