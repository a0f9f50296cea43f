"""The measurements. Engines take turns at each piece of work, so that a machine's slow spell costs them alike.

All that is compared with a peer goes through USI, for both. The node count comes from an Engine in this process.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

from cython_ext import Rules
from engine.records.positions import read_position
from engine.tools.bench.positions import PERFT, SEARCH
from engine.tools.client import EngineError, SearchOutput, UsiClient
from engine.tools.engines import open_engine, raise_first

_Item = TypeVar("_Item")


# What makes engines comparable. Each is sent only to an engine that declares it.
_DEFAULT_OPTIONS = {"Threads": "1", "USI_Hash": "64", "USI_OwnBook": "false", "NetworkDelay": "0", "Seed": "1"}
_TIMEOUT_SECONDS = 600


class Work(NamedTuple):
    depth: int = 15
    movetime: int = 500
    threads: int = 2
    rounds: int = 3


class Measurement(NamedTuple):
    """One value for each side; None where it cannot be measured."""

    label: str
    unit: str
    values: Sequence[float | None]


class Side(NamedTuple):
    name: str
    command: Sequence[str]
    folder: Path
    options: Mapping[str, str]

    def start(self) -> UsiClient:
        return UsiClient(self.command, self.folder)


class Bench:
    def __init__(
        self, sides: Sequence[Side], engines: Sequence[UsiClient], work: Work, show: Callable[[str, int, int], None]
    ) -> None:
        self.total_nodes: int | None = None
        self._sides = sides
        self._engines = engines
        self._work = work
        self._show = show
        for side, engine in zip(sides, engines, strict=True):
            _set_up(engine, side, engine.greet())

    def perft(self) -> Iterator[Measurement]:
        for name, position, depth, leaves in PERFT:
            rounds = [
                [_perft_speed(engine, position, depth, leaves) for engine in self._engines]
                for _ in self._each("perft", range(self._work.rounds))
            ]
            yield Measurement(f"Perft, {name}, depth {depth}", "M leaves/s", _medians(rounds))

    def search(self) -> Iterator[Measurement]:
        """Engines mean different things by a depth, so only Kodachi searches to one."""
        depth, self.total_nodes, seconds = self._work.depth, 0, 0.0
        with open_engine({**_DEFAULT_OPTIONS, **self._sides[0].options, "Threads": 1}, plugins=True) as engine:
            for position in self._each("search", SEARCH):
                raise_first(engine.prepare())
                result = engine.analyse(read_position(position, Rules()), depth=depth)
                raise_first(result.errors)
                self.total_nodes += result.nodes
                seconds += result.statistics.seconds
        no_peer = [None] * (len(self._engines) - 1)
        yield Measurement(f"Search to depth {depth}", "s", [seconds, *no_peer])
        yield Measurement(f"Search to depth {depth}", "M nodes/s", [self.total_nodes / seconds / 1e6, *no_peer])
        if no_peer:
            (speeds,) = self._timed_speeds("search", [1])
            yield Measurement(f"Search, {self._work.movetime} ms a position", "M nodes/s", speeds)

    def threads(self) -> Iterator[Measurement]:
        count = self._work.threads
        one, many = self._timed_speeds("threads", [1, count])
        yield Measurement("1 thread", "M nodes/s", one)
        yield Measurement(f"{count} threads", "M nodes/s", many)
        yield Measurement(
            f"{count} threads over 1", "times", [b / a if a else None for a, b in zip(one, many, strict=True)]
        )

    def latency(self) -> Iterator[Measurement]:
        rounds = range(self._work.rounds)
        launches = [[_launch_ms(side) for side in self._sides] for _ in self._each("launch", rounds)]
        for step, answer in enumerate(("usiok", "readyok")):
            yield Measurement(f"Launch to {answer}", "ms", _medians([[ms[step] for ms in row] for row in launches]))
        stops = [[_stop_ms(engine) for engine in self._engines] for _ in self._each("stop", rounds)]
        yield Measurement("stop to bestmove", "ms", _medians(stops))

    def memory(self) -> Iterator[Measurement]:
        for engine in self._engines:
            _search(engine, SEARCH[0], f"movetime {self._work.movetime}", 1)
        yield Measurement("Peak memory", "MB", [_peak_megabytes(engine) for engine in self._engines])

    def _timed_speeds(self, label: str, thread_counts: Sequence[int]) -> list[list[float]]:
        """For each thread count, the speed of each engine."""
        answers: dict[tuple[int, UsiClient], list[SearchOutput]] = {}
        for position in self._each(label, SEARCH):
            for count in thread_counts:
                for engine in self._engines:
                    answer = _search(engine, position, f"movetime {self._work.movetime}", count)
                    answers.setdefault((count, engine), []).append(answer)
        return [[_speed(answers[count, engine]) for engine in self._engines] for count in thread_counts]

    def _each(self, label: str, items: Sequence[_Item]) -> Iterator[_Item]:
        for done, item in enumerate(items):
            self._show(label, done, len(items))
            yield item


SECTIONS = {
    section.__name__: section for section in (Bench.perft, Bench.search, Bench.threads, Bench.latency, Bench.memory)
}


def _set_up(engine: UsiClient, side: Side, greeting: Sequence[str]) -> None:
    declared = {line.split()[2] for line in greeting if line.startswith("option name ")}
    defaults = {name: value for name, value in _DEFAULT_OPTIONS.items() if name in declared}
    _configure(engine, {**defaults, **side.options})


def _configure(engine: UsiClient, options: Mapping[str, object]) -> None:
    for line in engine.configure(options):
        if line.startswith("info string error: "):
            raise EngineError(line.removeprefix("info string error: "))


def _search(engine: UsiClient, position: str, limits: str, threads: int) -> SearchOutput:
    _configure(engine, {"Threads": threads})
    return engine.go(position, limits, _TIMEOUT_SECONDS)


def _speed(answers: Sequence[SearchOutput]) -> float:
    """By each engine's own time where it gives one, which is the moment at which it counted the nodes."""
    milliseconds = sum(answer.last("time") or answer.seconds * 1000 for answer in answers)
    return sum(answer.last("nodes") or 0 for answer in answers) / milliseconds / 1000


def _perft_speed(engine: UsiClient, position: str, depth: int, leaves: int) -> float | None:
    """None for an engine that has no `go perft`, and takes it for a search."""
    engine.send(f"position {position}", "go perft 1", "stop")
    if engine.until(("Nodes searched", "bestmove"))[-1].startswith("bestmove"):
        return None
    began = time.perf_counter()
    engine.send(f"go perft {depth}")
    total = engine.until("Nodes searched", _TIMEOUT_SECONDS)[-1]
    seconds = time.perf_counter() - began
    if total.split()[-1] != str(leaves):
        raise EngineError(f"perft {depth} of {position} is {leaves}, but an engine says '{total}'")
    return leaves / seconds / 1e6


def _launch_ms(side: Side) -> tuple[float, float]:
    """To `usiok`, and to `readyok`."""
    began = time.perf_counter()
    with side.start() as engine:
        greeting, greeted = engine.greet(), time.perf_counter()
        _set_up(engine, side, greeting)
        return (greeted - began) * 1000, (time.perf_counter() - began) * 1000


def _stop_ms(engine: UsiClient) -> float:
    engine.send(f"position {SEARCH[0]}", "go infinite")
    time.sleep(0.3)
    began = time.perf_counter()
    engine.send("stop")
    engine.until("bestmove")
    return (time.perf_counter() - began) * 1000


def _peak_megabytes(engine: UsiClient) -> float | None:
    """Only Linux tells."""
    status = Path(f"/proc/{engine.process.pid}/status")
    peak = re.search(r"VmHWM:\s*(\d+) kB", status.read_text()) if status.exists() else None
    return int(peak[1]) / 1024 if peak else None


def _medians(rounds: Sequence[Sequence[float | None]]) -> list[float | None]:
    columns = ([value for value in column if value is not None] for column in zip(*rounds, strict=True))
    return [median(column) if column else None for column in columns]
