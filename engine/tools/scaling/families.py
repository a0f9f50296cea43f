"""TDS-IDA* and TDSAB on real and simulated ranks: the time to one answer, against that of one rank."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from statistics import geometric_mean

from cython_ext import Position, TranspositionTable, load_network
from engine.cluster.calls import Call, RankPool
from engine.core.clock import now
from engine.records.positions import parse_position
from engine.tools.bench.positions import SEARCH
from engine.tools.scaling.simulated import NOTICE
from engine.tools.scaling.trial import Costs
from engine.tools.solve.helpmate import solve_helpmate
from searchers import Limits, SearchThread
from searchers.alphabeta import Deepener
from searchers.search import new_search
from searchers.tds import alphabeta, ida
from searchers.tds.loop import RankLoop
from searchers.tds.simulation import Simulation

HELPMATES = ("9/9/9/9/4k4/9/9/9/9 b RBnp 1", "9/9/9/9/4k4/9/9/9/9 b RB2p 1", "9/9/9/9/9/4k4/9/9/9 b R4n4l18p 1")
_MEGABYTES = 256
_MEGABYTES_OF_ALL_SIMULATED = 1024

_Work = tuple[float, int]
"""Seconds and nodes."""


def helpmate_rows(flags: argparse.Namespace, costs: Costs) -> Iterator[str]:
    def real(pool: RankPool, sfen: str) -> _Work:
        return _timed(pool, solve_helpmate, sfen, _MEGABYTES)

    def simulated(ranks: int, costs: Costs, sfen: str) -> _Work:
        all_ranks = ida.new_ranks(Position(sfen), range(ranks), ranks, (_MEGABYTES_OF_ALL_SIMULATED << 20) // ranks)
        simulation = Simulation(all_ranks, costs._asdict(), NOTICE)
        ida.deepen(all_ranks[0], simulation.finish_round)
        return simulation.now, sum(rank.work_done for rank in all_ranks)

    yield f"\nTDS-IDA*: the time to solve {len(HELPMATES)} helpmates."
    yield from _rows(HELPMATES, real, simulated, flags, costs)


def alphabeta_rows(flags: argparse.Namespace, costs: Costs) -> Iterator[str]:
    def real(pool: RankPool, text: str) -> _Work:
        return _timed(pool, search_to_depth, text, flags.depth)

    def simulated(ranks: int, costs: Costs, text: str) -> _Work:
        threads = [_thread(text, flags.depth, max(1, _MEGABYTES // ranks)) for _ in range(ranks)]
        all_ranks = [
            alphabeta.AlphaBetaRank(Deepener(), thread, number, ranks) for number, thread in enumerate(threads)
        ]
        simulation = Simulation(all_ranks, costs._asdict(), NOTICE)
        alphabeta.deepen(all_ranks[0], threads[0], simulation.finish_round)
        return simulation.now, sum(rank.work_done for rank in all_ranks)

    yield f"\ntds-alphabeta: the time to depth {flags.depth}, in {len(SEARCH)} positions."
    yield from _rows(SEARCH, real, simulated, flags, costs)


def search_to_depth(call: Call, text: str, depth: int) -> None:
    """On every rank."""
    thread, communicator = _thread(text, depth, _MEGABYTES // 8), call.communicator
    rank = alphabeta.AlphaBetaRank(Deepener(), thread, communicator.rank, communicator.ranks)
    loop, call.count_nodes = RankLoop(rank, communicator, call.should_stop), lambda: rank.work_done
    if rank.number:
        loop.serve()
    else:
        alphabeta.deepen(rank, thread, loop.finish_round)


def _thread(text: str, depth: int, megabytes: int) -> SearchThread:
    return new_search(parse_position(text), Limits(depth), TranspositionTable(megabytes), _network()).thread(0)


_network = cache(load_network)


def _timed(pool: RankPool, function: Callable[..., object], *arguments: object) -> _Work:
    began = now()
    pool.call(function, *arguments)
    return now() - began, pool.nodes


def _rows(
    problems: Sequence[str],
    real: Callable[[RankPool, str], _Work],
    simulated: Callable[[int, Costs, str], _Work],
    flags: argparse.Namespace,
    costs: Costs,
) -> Iterator[str]:
    """A simulated node costs what it has on one real rank, with all that rank's handling of jobs."""

    def row(kind: str, ranks: int, works: Sequence[_Work]) -> str:
        speed_up, nodes = (geometric_mean(a[i] / b[i] for a, b in zip(alone, works, strict=True)) for i in (0, 1))
        return f"{kind:10}{ranks:6}{sum(seconds for seconds, _ in works):9.2f}{speed_up:10.2f}{1 / nodes:15.2f}"

    alone = [real(RankPool(1), problem) for problem in problems]
    node_costs = [costs._replace(playout=seconds / nodes, handling=0) for seconds, nodes in alone]
    yield "kind       ranks  seconds  speed-up  nodes, in one's"
    yield row("real", 1, alone)
    for ranks in sorted({*flags.ranks} - {1}):
        if ranks <= flags.real:
            with RankPool(ranks, flags.host_file, _MEGABYTES) as pool:
                pool.start()
                yield row("real", ranks, [*map(partial(real, pool), problems)])
        yield row("simulated", ranks, [*map(partial(simulated, ranks), node_costs, problems)])
