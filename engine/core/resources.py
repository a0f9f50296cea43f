"""What a search runs on: the table, the evaluation, the threads and the searcher, kept in step with the options."""

from __future__ import annotations

import contextlib
import gc
import random
from collections import ChainMap
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from cython_ext import Evaluation, Handcrafted, NetworkError, TranspositionTable
from engine.book import BookKeeper
from engine.core.evaluations import HANDCRAFTED, SHIPPED, open_evaluation
from engine.core.options import Options, Settings
from engine.core.skill import Skill
from engine.core.supervisor import Supervisor
from engine.core.task import NEVER, Steps
from engine.core.threads import Job, JobThread, ThreadPool
from engine.system.memory import spare_megabytes
from engine.system.paths import beside_launcher
from engine.usi.writer import Writer
from searchers import Searcher
from searchers.dfpn._searcher import MateSearcher
from searchers.post import Distributed
from searchers.registry import BUILT_IN, Registry, create

if TYPE_CHECKING:
    from engine.cluster.keeper import RankKeeper

_SMALL_TABLE = 16
# What has been learned under other values of these options would mislead.
_MEANING_OF_SCORES = ("Searcher", "EvalFile", "FV_SCALE", "EnteringKingRule", "MaxMovesToDraw")


class Resources:
    """Set-up runs on other threads while the USI loop waits in steps, so the watchdog can cut any wait short."""

    def __init__(self, registry: Registry, options: Options, writer: Writer, wake: Callable[[], object]) -> None:
        self.evaluation: Evaluation = Handcrafted()
        self._evaluation_source: tuple[str, int] | None = None
        self.table: TranspositionTable | None = None
        self.pool: ThreadPool | None = None
        self.searcher: Searcher | None = None
        """None until it is ready to think."""
        self.supervisor = Supervisor(writer, self._drop_threads)
        self.book = BookKeeper(writer, wake)
        self._player = _new_player()
        self.skill = Skill(options.values, self._player)
        self.ranks: RankKeeper | None = None
        self._games = 0
        self._kinds = ChainMap[str, type[Searcher]](registry.classes, {MateSearcher.name: MateSearcher})
        self._options = options
        self._writer = writer
        self._wake = wake
        self._builder = JobThread("set-up", wake)
        self._building: Job | None = None
        self._built_for: Settings = {}
        # A search makes the table and the searcher worth clearing; forgetting the game makes them stale until they are.
        self._searched = self._table_stale = self._searcher_stale = False

    def new_game(self, *, always: bool = False) -> None:
        if self._searched or always:
            self._player = _new_player()
        self._forget_searches(always=always)

    def _forget_searches(self, *, always: bool = False) -> None:
        """Has the next set-up clear the table and the searcher, if there has been a search since the last time."""
        if self._searched or always:
            self._table_stale = self._searcher_stale = True
            self._searched = False
            self._games += 1

    def set_up_engine(self, settings: Settings) -> Steps:
        """The engine's own part of set-up. When nothing has changed it takes no step at all."""
        yield from self.supervisor.await_overdue_job()
        yield from self._await_building()
        new_level = not self.skill.suits(settings)
        if new_level or any(settings[name] != self._built_for.get(name) for name in _MEANING_OF_SCORES):
            self._forget_searches()
        if new_level or self._table_stale:
            self.skill = Skill(settings, self._player)
        if settings != self._built_for or self._table_stale or not self.pool:
            self._built_for = settings
            self._building = self._builder.submit(partial(self._build, settings, self._table_stale))
            self._table_stale = False
            yield from self._await_building()

    def set_up_searcher(self, settings: Settings) -> Steps:
        """The searcher's part: `init` for a new instance, then `clear`. Afterwards `searcher` is None if it failed."""
        kind = self._kinds[settings["Searcher"]]
        kept = self.searcher if type(self.searcher) is kind else None
        own_settings = self._settings_for(kind, settings, kept)
        if kept and kept.settings == own_settings and not self._searcher_stale:
            return
        self.searcher, self.supervisor.kind = None, kind
        self._searcher_stale = False
        ready: list[Searcher] = []

        def prepare() -> None:
            searcher = kept or create(kind, own_settings)
            searcher.settings = own_settings
            searcher.clear()
            ready.append(searcher)

        if self.pool and self.table:
            yield from self._run_searcher(prepare)
            self.searcher = ready[0] if ready else None

    def set_up_ranks(self, settings: Settings, *, revive: bool) -> Steps:
        """Gives the ranks what the engine really has, which after an error is not what the options say."""
        wanted = settings["Ranks"] > 1
        if not (wanted and self._can_use_ranks and self.searcher and self.pool and self.table):
            if self.ranks and (revive or not wanted):
                self.ranks.release()
            if wanted and revive and self.searcher:
                self._writer.send("info string Ranks has no effect with this searcher or SkillLevel")
        elif self._evaluation_source:
            # Most users have no ranks, and should not wait for this import.
            from engine.cluster.keeper import Outfit, RankKeeper

            name, fv_scale = self._evaluation_source
            own = {
                **{option: settings[option] for option in _MEANING_OF_SCORES},
                **self.searcher.settings,
                "Threads": len(self.pool),
                "USI_Hash": self.table.megabytes,
                "EvalFile": name if name.lower() in (HANDCRAFTED, SHIPPED, "") else str(beside_launcher(name)),
                "FV_SCALE": fv_scale,
            }
            self.ranks = self.ranks or RankKeeper(self._writer, self._wake)
            outfit = Outfit(settings["Ranks"], settings["HostFile"], own, self.evaluation, self._games)
            yield from self.ranks.set_up(outfit, revive=revive)

    def thinker(self) -> Searcher:
        """The searcher, or its stand-in when the ranks are ready to do the work."""
        assert self.searcher
        return self.ranks.stand_in(self.searcher) if self.ranks and self._can_use_ranks else self.searcher

    @property
    def _can_use_ranks(self) -> bool:
        return isinstance(self.searcher, Distributed) and type(self.searcher) in BUILT_IN and not self.skill.limited

    def _settings_for(self, kind: type[Searcher], settings: Settings, kept: Searcher | None) -> dict[str, Any]:
        """Options arrive one by one, so only now can it be seen whether they go together."""
        wanted = {option.name: settings[option.name] for option in kind.options}
        try:
            kind._check(wanted)
        except ValueError as error:
            self._writer.error(f"searcher {kind.name}: {error}; its options stay as they were")
            wanted = kept.settings if kept else {option.name: option.default for option in kind.options}
            self._options.values.update(wanted)
        return wanted

    def think(self, call: Callable[[], object]) -> Steps:
        self._searched = True
        yield from self._run_searcher(call)

    def _run_searcher(self, call: Callable[[], object]) -> Steps:
        assert self.pool
        return self.supervisor.run(self.pool.main, call)

    def _drop_threads(self) -> None:
        assert self.pool
        self.pool.close()
        self.pool = self.searcher = None

    def _await_building(self) -> Steps:
        while self._building and not self._building.done:
            yield NEVER
        if self._building and self._building.failure:
            self._writer.error(f"set-up failed: {self._building.failure}")
            self._built_for = {}
        self._building = None

    def _build(self, settings: Settings, clear_table: bool) -> None:
        """Everything that an option can make slow is made here, on the set-up thread."""
        if not self.pool or len(self.pool) != settings["Threads"]:
            self._make_threads(settings["Threads"])
        if self._evaluation_source != (settings["EvalFile"], settings["FV_SCALE"]):
            self._load_evaluation(settings["EvalFile"], settings["FV_SCALE"])
        parts = self._kinds[settings["Searcher"]]._hash_parts
        if not self.table or (self.table.megabytes, self.table.parts) != (settings["USI_Hash"], parts):
            self._make_table(settings["USI_Hash"], parts)
        elif clear_table:
            self.table.clear()

    def _load_evaluation(self, name: str, fv_scale: int) -> None:
        try:
            self.evaluation = open_evaluation(name, beside_launcher, fv_scale)
            self._evaluation_source = (name, fv_scale)
        except NetworkError as error:
            if not self._evaluation_source:
                self._evaluation_source = (HANDCRAFTED, fv_scale)
                if name != SHIPPED:
                    self._load_evaluation(SHIPPED, fv_scale)
            self._refuse("EvalFile", name, self._evaluation_source[0], str(error))

    def _make_threads(self, count: int) -> None:
        old, self.pool = self.pool, None
        try:
            self.pool = ThreadPool(count, self._wake)
        except RuntimeError:
            self.pool = old or ThreadPool(1, self._wake)
            self._refuse("Threads", count, len(self.pool), f"{count} threads cannot be started")
        if old and old is not self.pool:
            old.close()

    def _make_table(self, megabytes: int, parts: int) -> None:
        # The old table goes first, and the searcher's share with it, so that old and new never need memory together.
        old_size = self.table.megabytes if self.table else self._options.default("USI_Hash")
        if self.table:
            self.table = self.searcher = None
            gc.collect()
        for size in (megabytes, old_size, _SMALL_TABLE, 1):
            with contextlib.suppress(MemoryError):
                if size <= max(1, spare_megabytes()):
                    self.table = TranspositionTable(size, parts)
                    break
        else:
            raise MemoryError("there is no room for a table")
        if size != megabytes:
            self._refuse("USI_Hash", megabytes, size, f"{megabytes} MB of memory cannot be had")

    def _refuse(self, name: str, wanted: object, kept: object, cause: str) -> None:
        """Puts an option back to the value that is really in use, unless the GUI has moved on to another."""
        self._writer.error(f"{cause}; {name} stays {kept}")
        self._built_for = {}
        if self._options.values[name] == wanted:
            self._options.values[name] = kept


def _new_player() -> int:
    """The seed of a level's misjudgements, for one game."""
    return random.SystemRandom().getrandbits(31)
