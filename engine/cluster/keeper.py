"""Keeps the ranks in step with the options. After a fault the engine plays alone, until the next `isready`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from cython_ext import Evaluation
from engine.cluster import launch, orders
from engine.cluster.crew import Crew
from engine.cluster.deputy import Deputy
from engine.core.options import Settings
from engine.core.task import NEVER, Steps
from engine.core.threads import Job, JobThread
from engine.system.paths import beside_launcher
from engine.usi.writer import Writer
from searchers import Searcher

_START_SECONDS = 30.0
_SET_UP_SECONDS = 10.0
_SECONDS_A_RANK = 0.05


class Outfit(NamedTuple):
    """What the engine has set up for itself, and every rank must have too. Another `game` makes them forget."""

    ranks: int
    host_file: str
    settings: Settings
    evaluation: Evaluation
    game: int


class RankKeeper:
    def __init__(self, writer: Writer, wake: Callable[[], object]) -> None:
        self._writer = writer
        self._thread = JobThread("ranks' set-up", wake)
        self._job: Job | None = None
        self._crew: Crew | None = None
        self._outfit: Outfit | None = None

    def set_up(self, outfit: Outfit, *, revive: bool) -> Steps:
        """The steps may be left at any time: the work goes on, and meanwhile the engine plays alone."""
        yield from self._await_job()
        earlier, self._outfit = self._outfit, outfit
        moved = earlier is None or (earlier.ranks, earlier.host_file) != (outfit.ranks, outfit.host_file)
        if outfit != earlier or revive:
            self._job = self._thread.submit(partial(self._prepare, outfit, moved, revive))
            yield from self._await_job()

    def stand_in(self, searcher: Searcher) -> Searcher:
        """What thinks in place of the searcher for which `set_up` was last called."""
        crew = self._crew
        return Deputy(crew, searcher) if crew and self.has_ranks and not self._job else searcher

    @property
    def has_ranks(self) -> bool:
        crew = self._crew
        return bool(self._outfit and crew and not crew.gone)

    def release(self) -> None:
        """Lets the ranks go, without waiting for them."""
        if self._outfit:
            self._outfit = None
            self._thread.submit(self.dismiss)

    def dismiss(self) -> None:
        crew, self._crew = self._crew, None
        if crew:
            crew.dismiss()

    def _await_job(self) -> Steps:
        while self._job and not self._job.done:
            yield NEVER
        if self._job and self._job.failure:
            self._complain(self._job.failure)
            self._thread.submit(self.dismiss)
        self._job = None

    def _prepare(self, outfit: Outfit, moved: bool, revive: bool) -> None:
        if self._crew and not moved:
            self._equip(self._crew, outfit)
        if moved or (revive and (not self._crew or self._crew.gone)):
            self.dismiss()
            self._start(outfit)

    def _start(self, outfit: Outfit) -> None:
        hosts = beside_launcher(outfit.host_file) if outfit.host_file else None
        try:
            with launch.starting(
                "engine.cluster.rank", [], outfit.ranks, hosts, outfit.settings["USI_Hash"]
            ) as process:
                crew = self._crew = Crew(process, _START_SECONDS + _SECONDS_A_RANK * outfit.ranks, self._complain)
                self._equip(crew, outfit)
        except launch.ClusterError as error:
            self._complain(str(error))

    def _equip(self, crew: Crew, outfit: Outfit) -> None:
        crew.idle.wait()
        order = {"do": "set up", "settings": outfit.settings, "game": outfit.game}
        checks = {"version": orders.version(), "network": orders.fingerprint(outfit.evaluation)}
        crew.give({**order, **checks}, _SET_UP_SECONDS + _SECONDS_A_RANK * outfit.ranks)
        crew.idle.wait()

    def _complain(self, cause: str) -> None:
        self._writer.error(f"{cause}; the engine plays alone until isready has started the ranks again")
