"""What the Engine keeps between searches, and when it is set up again: for a new game, a new option, or a hang."""

from __future__ import annotations

import random
from collections.abc import Callable
from functools import partial
from typing import Any

from cython_ext import Evaluation, TranspositionTable
from cython_ext.evaluator import GuardedEvaluation
from engine.core.book import BookReader
from engine.core.clock import NEVER, now
from engine.core.evaluation_faults import fault_of, is_plug_in
from engine.core.evaluations import HANDCRAFTED
from engine.core.jobs import Job, JobThread
from engine.core.mates import Mates
from engine.core.options import MEANING_OF_SCORES, Options, Settings
from engine.core.policies import policy_anywhere
from engine.core.quick_search import QuickSearch
from engine.core.ranks import Cluster, ClusterFactory, RankConfiguration
from engine.core.resources import Resources
from engine.core.results import Message, Notify
from engine.core.skill import Skill
from engine.core.task import Wait
from searchers import Searcher
from searchers.communicator import Distributed
from searchers.dfpn.searcher import MateSearcher
from searchers.registry import (
    BUILT_IN,
    check_settings,
    create,
    give_policy,
    is_built_in,
    running_hook,
    runs_model,
)

_RANKS_UNUSED = "Ranks has no effect with this searcher or SkillLevel"
_MODEL_UNUSED = "the model of PolicyFile has no effect with this searcher; puct runs it"
# A searcher that overruns is not always hung. It may only just have begun, or be waiting for a core.
_FAIR_CHANCE_SECONDS = 0.01
_OVERDUE_SECONDS = 1.0


class EngineState(Resources):
    """The Engine's thread calls it. Slow work goes to other threads, so that a deadline can cut any `wait` short."""

    def __init__(
        self,
        options: Options,
        notify: Notify,
        wake: Callable[[], object],
        make_cluster: ClusterFactory | None,
        plug_in_seconds: float,
    ) -> None:
        super().__init__(options, notify, wake, plug_in_seconds)
        self._handcrafted = self.evaluation
        self._guard: GuardedEvaluation | None = None
        """Of the last search, if that had a plug-in's evaluation and no fault of it has been reported."""
        self.mates = Mates()
        self.quick_search = QuickSearch()
        self.book = BookReader(partial(self.report_lasting, "BookFile BookDir"), wake)
        self.game_seed = _new_game_seed()
        self.skill = Skill(options.values, self.game_seed)
        self.cluster: Cluster | None = None
        self._make_cluster = make_cluster
        self._class: type[Searcher] = Searcher
        """The searcher whose code the MainThread runs."""
        self._overdue_since: float | None = None
        self._builder = JobThread("set-up", wake)
        self._building: Job | None = None
        self._games = 0
        # A search makes the table and the searcher worth clearing; forgetting the game makes them stale until they are.
        self.searched = self._table_stale = self._searcher_stale = False

    def new_game(self, *, always: bool = False) -> None:
        self.reminders.new_game()
        self.mates.clear()
        if self.searched or always:
            self.game_seed = _new_game_seed()
        self._forget_searches(always=always)

    def _forget_searches(self, *, always: bool = False) -> None:
        """Has the next set-up clear the table and the searcher, if there has been a search since the last time."""
        if self.searched or always:
            self._table_stale = self._searcher_stale = True
            self.searched = False
            self._games += 1
            self.quick_search.clear()

    @property
    def ready_table(self) -> TranspositionTable | None:
        """None while it is being made or cleared."""
        return None if self._building else self.table

    @property
    def runs_built_in(self) -> bool:
        return is_built_in(self._class) or self._building is not None

    @property
    def evaluation_name(self) -> str:
        return self._evaluation_source.describe(self.evaluation) if self._evaluation_source else HANDCRAFTED

    @property
    def safe_evaluation(self) -> Evaluation:
        """For the Engine's thread, which must run no plug-in's code."""
        return self._handcrafted if is_plug_in(self.evaluation) else self.evaluation

    def evaluation_for_search(self) -> Evaluation:
        self._guard = GuardedEvaluation(self.evaluation) if is_plug_in(self.evaluation) else None
        return self.skill.evaluation(self._guard or self.evaluation)

    @property
    def evaluation_hangs(self) -> bool:
        return bool(self._guard and self._guard.seconds_in_call > self._plug_ins.seconds)

    def report_evaluation(self, most_seconds: float = NEVER) -> bool:
        """Reports its fault in the last search, if it had one. A call that has run for longer than that is one."""
        if fault := self._guard and fault_of(self._guard, most_seconds):
            self._guard = None
            self._report(fault)
        return bool(fault)

    def close(self) -> None:
        if self.cluster:
            self.cluster.close()
        self.book.close()
        if self._builder.busy:
            self._builder.submit(self._release)
        else:
            self._release()
        self._builder.close()

    def _release(self) -> None:
        self._drop_threads()
        self.table = None

    # The searcher.

    def set_up_searcher(self, settings: Settings, wait: Wait) -> None:
        """`init` for a new instance, then `clear`. Afterwards `searcher` is None if it failed."""
        kind = self.searcher_class(settings)
        kept = self.searcher if type(self.searcher) is kind else None
        own_settings = self._settings_for(kind, settings, kept)
        if kept and kept.settings == own_settings and not self._searcher_stale:
            return
        self.searcher, self._class = None, kind
        self._searcher_stale = False
        ready: list[Searcher] = []

        def prepare() -> None:
            searcher = kept or create(kind, own_settings)
            searcher.settings = own_settings
            give_policy(searcher, self._policy)
            searcher.clear()
            ready.append(searcher)

        if self.pool and self.table:
            job = self.pool.main.submit(prepare)
            if not wait(job):
                self.give_up_on_searcher()
            elif job.failure:
                self.report_searcher(f"raised {job.failure}")
            else:
                self.searcher = ready[0]
                if callable(self._policy) and not runs_model(self.searcher):
                    self.report_lasting("PolicyFile Searcher TreeLeaf", Message("info", _MODEL_UNUSED))

    def _settings_for(self, kind: type[Searcher], settings: Settings, kept: Searcher | None) -> dict[str, Any]:
        """Options arrive one by one, so only now can it be seen whether they go together."""
        wanted = {option.name: settings[option.name] for option in kind.options}
        try:
            check_settings(kind, wanted)
        except ValueError as error:
            self._report(fault := f"searcher {kind.name}: {error}; its options stay as they were")
            # Like any value that was refused, it is a warning from now on.
            self.reminders.add(" ".join(["Searcher", *wanted]), Message("warning", fault))
            wanted = kept.settings if kept else {option.name: option.default for option in kind.options}
            self._options.values.update(wanted)
        return wanted

    def report_searcher(self, fault: str) -> None:
        self._report(f"searcher {self._class.name} {fault}")

    def give_up_on_searcher(self) -> None:
        """Its time is up. A plug-in is abandoned now. Ours only ever wait for a core, and get until the next set-up."""
        if not (job := self._searcher_job):
            return
        # A call of a network cannot be cut short, and may be merely slower than the clock allowed for.
        hook = running_hook(self.searcher)
        is_trusted = not hook[1] if hook else self._class in (*BUILT_IN, MateSearcher)
        if self.report_evaluation(_FAIR_CHANCE_SECONDS):
            self._drop_threads()
        elif is_trusted or now() - job.began < _FAIR_CHANCE_SECONDS:
            self._overdue_since = self._overdue_since or now()
        else:
            self._abandon_searcher()

    def _await_overdue_searcher(self, wait: Wait) -> bool:
        job = self._searcher_job
        if job and self._overdue_since and not wait(job, until := self._overdue_since + _OVERDUE_SECONDS):
            if now() < until:
                return False
            self._abandon_searcher()
        self._overdue_since = None
        return True

    @property
    def _searcher_job(self) -> Job | None:
        pool = self.pool
        return pool.main.last_job if pool and pool.main.busy else None

    def _abandon_searcher(self) -> None:
        """No thread can be killed, so the next set-up makes new threads and a new searcher."""
        if not self.report_evaluation(_FAIR_CHANCE_SECONDS):
            hook = running_hook(self.searcher)
            self.report_searcher("did not answer in time" + (f": {hook[0]} has not returned" if hook else ""))
        self._drop_threads()

    def _drop_threads(self) -> None:
        if self.pool:
            self.pool.close()
        self.pool = self.searcher = None

    # The ranks.

    def set_up_ranks(self, settings: Settings, wait: Wait, *, restart: bool) -> None:
        """Gives the ranks what the engine really has, which after an error is not what the options say."""
        wanted = settings["Ranks"] > 1
        source = self._evaluation_source.anywhere(self._plug_ins) if wanted and self._evaluation_source else None
        can_send = self._make_cluster and source
        if not (wanted and can_send and self._can_use_ranks and self.searcher and self.pool and self.table):
            if self.cluster and (restart or not wanted or not can_send):
                self.cluster.release()
            if wanted and restart and self.searcher:
                self.report_lasting("Ranks Searcher SkillLevel", Message("info", _RANKS_UNUSED))
            return
        assert self._make_cluster and source
        own = {
            **{option: settings[option] for option in MEANING_OF_SCORES},
            **self.searcher.settings,
            "Threads": len(self.pool),
            "USI_Hash": self.table.megabytes,
            **source._asdict(),
            "PolicyFile": policy_anywhere(self._policy_file),
        }
        self.cluster = self.cluster or self._make_cluster(partial(self.report_lasting, "Ranks"), self._wake)
        configuration = RankConfiguration(settings["Ranks"], settings["HostFile"], own, self.evaluation, self._games)
        self.cluster.set_up(configuration, wait, restart=restart)

    def local_or_remote_searcher(self, *, on_clock: bool) -> Searcher:
        assert self.searcher
        if self.cluster and self._can_use_ranks:
            return self.cluster.remote_searcher(self.searcher, on_clock=on_clock)
        return self.searcher

    @property
    def _can_use_ranks(self) -> bool:
        return isinstance(self.searcher, Distributed) and type(self.searcher) in BUILT_IN and not self.skill.limited

    # The table, the threads and the evaluation.

    def set_up(self, settings: Settings, wait: Wait) -> bool:
        """False if `wait` has given up, and the work goes on. When nothing has changed it does not wait at all."""
        is_idle = self._await_overdue_searcher(wait) and self._await_building(wait)
        new_level = not self.skill.suits(settings)
        if new_level or any(settings[name] != self._built_for.get(name) for name in MEANING_OF_SCORES):
            self._forget_searches()
        if new_level or self._table_stale:
            self.skill = Skill(settings, self.game_seed)
        if is_idle and (settings != self._built_for or self._table_stale or not self.pool):
            self._built_for = settings
            self._building = self._builder.submit(partial(self._build, settings, self._table_stale))
            self._table_stale = False
            return self._await_building(wait)
        return is_idle

    def _await_building(self, wait: Wait) -> bool:
        if self._building and not wait(self._building):
            return False
        if self._building and self._building.failure:
            self._report(f"set-up failed: {self._building.failure}")
            self._built_for = {}
        self._building = None
        return True


def _new_game_seed() -> int:
    """For the opening, and a level's errors."""
    return random.SystemRandom().getrandbits(31)
