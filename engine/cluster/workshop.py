"""A rank's own table, evaluation, threads and searcher, which are made and kept just as the engine's are."""

from __future__ import annotations

import threading
from collections.abc import Callable

from cython_ext import Move
from engine.cluster import orders
from engine.cluster.member import Member
from engine.cluster.orders import Message
from engine.core.options import Options, Settings
from engine.core.resources import Resources
from engine.core.task import Steps
from engine.usi.writer import Writer
from searchers import Limits, Line
from searchers.post import Distributed
from searchers.registry import Registry
from searchers.thread import _Search

_LOOK_SECONDS = 0.002


class _Faults(Writer):
    def __init__(self) -> None:
        super().__init__(-1)
        self.causes: list[str] = []

    def error(self, cause: object) -> None:
        self.causes.append(str(cause))


class Workshop:
    def __init__(self, member: Member, on_report: Callable[[tuple[Line, ...]], None] | None = None) -> None:
        self.search: _Search | None = None
        self.move: Move | None = None
        self._member = member
        self._on_report = on_report
        self._faults = _Faults()
        self._woken = threading.Event()
        registry = Registry()
        self._options = Options(registry)
        self._resources = Resources(registry, self._options, self._faults, self._woken.set)
        self._game = None

    @property
    def nodes(self) -> int:
        return self.search.nodes if self.search else 0

    def carry_out(self, order: Message) -> str | None:
        """Returns what has gone wrong, if anything."""
        self._member.begin_order()
        self.search = self.move = None
        if order["do"] == "search":
            self._search(order)
        else:
            self._set_up(order)
        return f"rank {self._member.rank}: {self._faults.causes[0]}" if self._faults.causes else None

    def _set_up(self, order: Message) -> None:
        if order["version"] != orders.version():
            self._faults.error(f"it runs version {orders.version()}, and the engine {order['version']}")
            return
        resources = self._resources
        settings: Settings = {**self._options.values, **order["settings"]}
        if order["game"] != self._game:
            self._game = order["game"]
            resources.new_game(always=True)
        self._wait(resources.set_up_engine(settings), self._member.drain)
        self._wait(resources.set_up_searcher(settings), self._member.drain)
        if order["network"] != orders.fingerprint(resources.evaluation):
            self._faults.error(f"its network {settings['EvalFile']} differs from the engine's")

    def _search(self, order: Message) -> None:
        resources, member = self._resources, self._member
        searcher, limits = resources.searcher, Limits(*order["limits"])
        assert isinstance(searcher, Distributed) and resources.pool and resources.table
        clock = (limits.optimum_ms, limits.maximum_ms, order["spent"])
        workers = resources.pool.workers_for(searcher, on_clock=limits.maximum_ms is not None)
        limits = limits._replace(
            nodes=limits.nodes and max(1, limits.nodes // member.ranks),
            optimum_ms=None,
            maximum_ms=None,
            seed=limits.seed + (member.rank << 32),
        )
        position, moves = orders.unpack_position(*order["position"]), [*map(Move, order["moves"])]
        resources.table.new_search()
        search = _Search(position, moves, limits, resources.table, resources.evaluation, workers, self._on_report)
        if member.rank == 0:
            search.set_clock(*clock)
        self.search = search

        def think() -> None:
            self.move = searcher._think_with(search.thread(0), member)

        self._wait(resources.think(think), None)
        if workers.failure:
            resources.supervisor.blame(f"raised {workers.failure}")

    def _wait(self, steps: Steps, meanwhile: Callable[[], object] | None) -> None:
        for _ in steps:
            self._woken.wait(_LOOK_SECONDS if meanwhile else None)
            self._woken.clear()
            if meanwhile:
                meanwhile()
