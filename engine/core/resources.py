"""The table, the threads, the evaluation and the policy, made as the options ask, or refused with the cause."""

from __future__ import annotations

import contextlib
import gc
from collections import ChainMap
from collections.abc import Callable
from typing import Any

from cython_ext import Evaluation, Handcrafted, NetworkError, TranspositionTable
from engine.core.evaluations import HANDCRAFTED, SHIPPED, EvaluationSource, PlugInEvaluations
from engine.core.options import Options, Settings
from engine.core.policies import AnyPolicy, open_policy
from engine.core.reminders import Reminders
from engine.core.results import Message, Notify
from engine.core.threads import ThreadPool
from engine.system.memory import can_be_had
from searchers import Searcher
from searchers.dfpn.searcher import MateSearcher
from searchers.registry import hash_parts

_SMALL_TABLE = 16


class Resources:
    def __init__(self, options: Options, notify: Notify, wake: Callable[[], object], plug_in_seconds: float) -> None:
        self.evaluation: Evaluation = Handcrafted()
        self.table: TranspositionTable | None = None
        self.pool: ThreadPool | None = None
        self.searcher: Searcher | None = None
        """None until it is ready to think."""
        self.reminders = Reminders()
        self.notify = notify
        self._plug_ins = PlugInEvaluations(options.registry.evaluations, plug_in_seconds)
        self._options = options
        self._wake = wake
        self._classes = ChainMap[str, type[Searcher]](options.registry.classes, {MateSearcher.name: MateSearcher})
        self._built_for: Settings = {}
        self._evaluation_source: EvaluationSource | None = None
        self._refused_network: dict[str, Any] = {}
        self._policy: AnyPolicy = None
        self._policy_file = SHIPPED

    def searcher_class(self, settings: Settings) -> type[Searcher]:
        return self._classes[settings["Searcher"]]

    def report_lasting(self, options: str, message: Message) -> None:
        """For a fault that lasts until one of these options is set again."""
        self.reminders.add(options, message)
        self.notify(message)

    def _build(self, settings: Settings, clear_table: bool) -> None:
        """Everything that an option can make slow is made here, on the set-up thread."""
        if not self.pool or len(self.pool) != settings["Threads"]:
            self._make_threads(settings["Threads"])
        if self._evaluation_source != (source := EvaluationSource.of(settings)):
            self._load_evaluation(source)
        if self._policy_file != settings["PolicyFile"]:
            self._load_policy(settings["PolicyFile"])
        parts = hash_parts(self.searcher_class(settings))
        if not self.table or (self.table.megabytes, self.table.parts) != (settings["USI_Hash"], parts):
            self._make_table(settings["USI_Hash"], parts)
        elif clear_table:
            self.table.clear()

    def _load_evaluation(self, source: EvaluationSource) -> None:
        try:
            self.evaluation, self._evaluation_source = source.open(self._plug_ins), source
        except NetworkError as error:
            if not self._evaluation_source:
                self._evaluation_source = source._replace(EvalFile=HANDCRAFTED, EvalDir="")
                if source.name != SHIPPED:
                    self._load_evaluation(source._replace(EvalFile=SHIPPED, EvalDir=""))
            changes = [
                each for each in zip(source._fields, source, self._evaluation_source, strict=True) if each[1] != each[2]
            ]
            self._refuse(*changes[0], self._plug_ins.explain(error), mended_by="EvalFile EvalDir")
            for change in changes[1:]:
                self._put_back(*change)
            self._refused_network = {name: wanted for name, wanted, _ in changes}

    def _load_policy(self, name: str) -> None:
        try:
            self._policy, self._policy_file, self.searcher = open_policy(name), name, None
        except ValueError as error:
            self._refuse("PolicyFile", name, self._policy_file, str(error))

    def with_refused_network(self, values: Settings) -> Settings:
        """An error may ask for `EvalArchitecture`. Setting that, or clearing it, tries the refused file again."""
        if values.keys().isdisjoint(EvaluationSource._fields):
            return values
        refused, self._refused_network = self._refused_network, {}
        name = "EvalArchitecture"
        return {**refused, **values} if name in values and (values[name] or self._options.values[name]) else values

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
                # The searcher takes the other parts later, when it is too late to refuse.
                if size == 1 or can_be_had(size):
                    self.table = TranspositionTable(size, parts)
                    break
        else:
            raise MemoryError("there is no room for a table")
        if size != megabytes:
            self._refuse("USI_Hash", megabytes, size, f"{megabytes} MB of memory cannot be had")

    def _refuse(self, name: str, wanted: object, kept: object, cause: str, mended_by: str = "") -> None:
        """Puts an option back to the value that is really in use, unless the client has moved on to another."""
        error = Message("error", f"{cause}; {name} stays {'<empty>' if kept == '' else kept}")
        self.report_lasting(f"{name} {mended_by}", error)
        self._put_back(name, wanted, kept)

    def _put_back(self, name: str, wanted: object, kept: object) -> None:
        self._built_for = {}
        if self._options.values[name] == wanted:
            self._options.values[name] = kept

    def _report(self, error: str) -> None:
        self.notify(Message("error", error))
