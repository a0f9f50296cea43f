"""The Engine. `go` is the place to start reading: it leads to `_play`, and from there to thinking.py."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any

from cython_ext import Evaluation, Move, Position, Rules, TranspositionTable
from cython_ext.evaluator import GuardedEvaluation
from engine.core import root, thinking
from engine.core.clock import now
from engine.core.evaluation_faults import call_plug_in
from engine.core.limits import GoLimits, go_limits
from engine.core.mate_task import MateTask
from engine.core.options import Options, Settings, settings_for
from engine.core.plugins import load_plug_ins, set_up_seconds
from engine.core.ranks import ClusterFactory
from engine.core.results import MateResult, Message, Notify, Progress, Result
from engine.core.runner import TaskRunner
from engine.core.score_scale import ScoreScale
from engine.core.search_task import SearchTask, has_limit
from engine.core.state import EngineState
from engine.core.task import Task
from engine.core.threads import Workers
from engine.records.positions import parse_position
from searchers import Limits, Line, Option, Searcher
from searchers.communicator import Communicator
from searchers.policy import shipped_policy_fault
from searchers.search import SharedState, new_search


class Engine:
    """A shogi engine that knows no protocol.

        with Engine(Threads=2) as engine:
            print(engine.analyse(Position(), nodes=100_000).move)

    Every `go` gets exactly one result with a legal move, held back during `ponder` and `infinite`, and on time even
    when the searcher raises or hangs. For that, the work is watched from a thread of the Engine's own, which runs no
    searcher's code. Callbacks run on that thread, and must return promptly; `on_message` may run on others too.

    `options` and any further keywords go to `configure`. Without `on_message`, messages go to `logging`. `plugins`
    says whether to load the plug-ins of the folder and the entry points. `Ranks` needs a `cluster`.
    """

    def __init__(
        self,
        options: Mapping[str, Any] | None = None,
        *,
        on_message: Notify | None = None,
        plugins: bool = True,
        cluster: ClusterFactory | None = None,
        **more_options: Any,
    ) -> None:
        runner = self._runner = TaskRunner(on_message)
        faults = [fault] if (fault := shipped_policy_fault()) else []
        self._set_up_seconds = set_up_seconds(faults.append)
        self._options = Options(load_plug_ins(faults.append, self._set_up_seconds / 2) if plugins else None)
        self._state = EngineState(self._options, runner.notify, runner.wakeup.set, cluster, self._set_up_seconds)
        for number, fault in enumerate(faults):
            runner.report(fault)
            self.remind(f"launch-{number}", fault)
        # Its threads would keep the table of an Engine that is dropped unclosed.
        weakref.finalize(self, runner.thread.submit, partial(runner.close, self._state.close)).atexit = False
        self._has_cluster = cluster is not None
        self._last_result: Result | MateResult | None = None
        self._scale: Callable[[], ScoreScale] = ScoreScale
        if options or more_options:
            with contextlib.ExitStack() as on_error:
                on_error.callback(self.close)
                self.configure(options, **more_options)
                on_error.pop_all()

    # Searching.

    def go(
        self,
        position: Position | str,
        limits: GoLimits | Limits | None = None,
        *,
        on_progress: Callable[[Progress], object] | None = None,
        on_result: Callable[[Result], object] | None = None,
        on_message: Notify | None = None,
        since: float | None = None,
        **more_limits: Any,
    ) -> None:
        """Starts a search of a position or an SFEN, and returns. It first waits for any other, or stops an endless one.

        Further keywords are fields of `GoLimits`, such as `nodes`, `movetime` or `infinite`. The clock runs from
        `since`, a `time.perf_counter()`, or else from now. `on_message` replaces the Engine's for this search.
        """
        position, limits = _as_position(position), go_limits(limits, more_limits)
        if illegal := root.illegal_moves(position, limits.searchmoves):
            (on_message or self._runner.notify)(Message("error", f"searchmoves: {illegal[0]} is no legal move"))
        settings = self._settings_for(position, limits)
        task = partial(SearchTask, position, limits, settings, self._state, self._runner.wakeup, since)
        # The Engine's thread now calls `self._play(task)`, and gives what that returns to `on_result`.
        self._runner.start(task, self._play, on_result, on_progress, on_message)

    def _play(self, task: SearchTask) -> Result:
        """One `go`, on the Engine's thread."""
        result, self._scale = Result(task.root_moves[0] if task.root_moves else None), lambda: task.scale
        with thinking.surviving_faults(self._state, task):
            result = thinking.choose_move(self._state, task)
        # The task holds the table, which must be free to go.
        self._scale = partial(ScoreScale, *task.scale)
        task.hold_back(result)
        self._last_result = result = result._replace(errors=tuple(task.errors))
        return result

    def stop(self) -> None:
        """Ends the search, if there is one. Its result follows within about 20 ms."""
        if isinstance(task := self._runner.task, SearchTask | MateTask):
            task.stop()

    def ponderhit(self, *, since: float | None = None, **clocks: Any) -> None:
        """The opponent has played the expected move. Our clock runs from now, with any times that are given here."""
        if isinstance(task := self._runner.task, SearchTask):
            task.ponderhit(clocks, now() if since is None else since)

    def expect_no_stop(self) -> None:
        """Says that no `stop` will come. A search that needs one stops; any other runs to its limit."""
        if task := self._runner.task:
            task.expect_no_stop()

    def wait(self, timeout: float | None = None) -> Result | MateResult | None:
        """The last search's result, once its callback has returned. Raises TimeoutError after that many seconds."""
        self._runner.wait(timeout)
        return self._last_result

    def analyse(
        self,
        position: Position | str,
        limits: GoLimits | Limits | None = None,
        *,
        on_progress: Callable[[Progress], object] | None = None,
        **more_limits: Any,
    ) -> Result:
        """A `go` that waits for its result. Raises ValueError for one that would never end."""
        position, limits = _as_position(position), go_limits(limits, more_limits)
        if limits.ponder or limits.infinite or not self.has_limit(limits):
            raise ValueError("analyse needs a limit, such as depth, nodes or movetime; go can search without one")
        if illegal := root.illegal_moves(position, limits.searchmoves):
            raise ValueError(f"searchmoves: {illegal[0]} is no legal move")

        def start(done: Callable[[Result], object]) -> None:
            self.go(position, limits, on_progress=on_progress, on_result=done)

        return self._runner.block(start)

    def shown(self, lines: Iterable[Line]) -> tuple[Line, ...]:
        """Lines of the latest `go`, with their scores on the scale that GUIs assume."""
        return self._scale().shown_lines(lines)

    def has_limit(self, limits: GoLimits) -> bool:
        """Do these limits, or the options, end a search?"""
        return has_limit(limits, self._options.values)

    # Mate problems.

    def go_mate(
        self,
        position: Position | str,
        *,
        movetime: float | None = None,
        nodes: int | None = None,
        on_progress: Callable[[Progress], object] | None = None,
        on_result: Callable[[MateResult], object] | None = None,
        on_message: Notify | None = None,
    ) -> None:
        """Like `go`, for a mate by checks alone. Raises ValueError if the defender is in check."""
        checked = go_limits(None, {"movetime": movetime, "nodes": nodes})
        limits = Limits(nodes=checked.nodes, maximum_ms=checked.movetime)
        task = partial(MateTask, _as_position(position), limits, self.options, self._state, self._runner.wakeup)
        self._runner.start(task, self._solve, on_result, on_progress, on_message)

    def _solve(self, task: MateTask) -> MateResult:
        with thinking.surviving_faults(self._state, task):
            thinking.solve(self._state, task)
        self._last_result = result = task.result()._replace(errors=tuple(task.errors))
        return result

    def solve(
        self,
        position: Position | str,
        *,
        movetime: float | None = None,
        nodes: int | None = None,
        on_progress: Callable[[Progress], object] | None = None,
    ) -> MateResult:
        """A `go_mate` that waits for its result."""

        def start(done: Callable[[MateResult], object]) -> None:
            self.go_mate(position, movetime=movetime, nodes=nodes, on_progress=on_progress, on_result=done)

        return self._runner.block(start)

    # Clusters.

    def search_as_rank(
        self,
        position: Position,
        root_moves: Sequence[Move],
        limits: Limits,
        communicator: Communicator,
        *,
        on_clock: bool,
        on_start: Callable[[SharedState], object],
        on_lines: Callable[[tuple[Line, ...]], object] | None = None,
    ) -> Result:
        """This Engine's share of another's search, after `prepare`. The other keeps the rules and the deadline.

        It waits until the searcher has returned. `on_start` gets what stops the search and sets its clock.
        """

        def begin(table: TranspositionTable, evaluation: Evaluation, workers: Workers) -> SharedState:
            shared = new_search(
                position, limits, table, evaluation, root_moves=root_moves, workers=workers, on_lines=on_lines
            )
            on_start(shared)
            return shared

        def search(task: Task) -> None:
            thinking.search_as_rank(self._state, task, begin, communicator, on_clock=on_clock)

        task = self._run(search)
        move = next((move for move in task.returned if isinstance(move, Move)), None)
        return Result(move, errors=tuple(task.errors))

    # Options and set-up.

    def configure(self, options: Mapping[str, Any] | None = None, **more_options: Any) -> None:
        """Sets options by name, in any case. `Searcher` and `EvalFile` also take a class, and the latter an instance.

        Raises ValueError, and sets none, for an unknown name or a bad value. Unless a search is running it then makes
        the table, the threads and the evaluation, and does the same for any that cannot be had.
        """
        self._runner.require_open()
        values = self._options.parse({**(options or {}), **more_options}, in_working_directory=True)
        if values.get("Ranks", 1) > 1 and not self._has_cluster:
            raise ValueError("Ranks needs an Engine(cluster=mpi_cluster), from engine.cluster")
        old = {name: self._options.values[name] for name in values}
        self._set(values)
        busy = self._runner.task or self._runner.thread.is_current
        if not busy and (errors := self.apply_options(on_message=lambda _: None)):
            self._set(old)
            raise ValueError(errors[0])

    def set_option(self, name: str, value: Any) -> None:
        """Like `configure`, but all set-up is left for the next `prepare` or `go`, and its errors become messages."""
        option = None
        try:
            option = self._options.find(name)
            self._set(self._options.parse({name: value}))
        except ValueError as error:
            self.remind(option.name if option else name, str(error))
            raise

    def remind(self, option: str, fault: str) -> None:
        """Has each game's first search warn of the fault, until that option is set."""
        self._state.reminders.add(option, Message("warning", fault))

    def _set(self, values: Mapping[str, Any]) -> None:
        values = self._state.with_refused_network(values)
        self._options.values.update(values)
        for name in values:
            self._state.reminders.drop(name)

    def apply_options(self, *, on_message: Notify | None = None) -> tuple[str, ...]:
        """Makes the table, the threads and the evaluation that the options ask for. Returns any errors."""
        settings = dict(self._options.values)
        return tuple(self._run(lambda task: self._state.set_up(settings, task.wait), on_message).errors)

    def prepare(self, *, new_game: bool = True, searcher_seconds: float | None = None) -> tuple[str, ...]:
        """Does all set-up now, that of the book, the searcher and the ranks too. Returns any errors.

        A searcher's `init` and `clear` get `searcher_seconds`, or else `KODACHI_PLUGIN_SECONDS`.
        """
        state, settings = self._state, dict(self._options.values)

        def set_up(task: Task) -> None:
            if new_game:
                state.new_game(always=True)
            # These two are tried again, and so will say again what is wrong.
            state.reminders.drop("BookFile")
            state.reminders.drop("Ranks")
            state.set_up(settings, task.wait)
            state.book.set_up(settings, task.wait)
            deadline = now() + (self._set_up_seconds if searcher_seconds is None else searcher_seconds)
            state.set_up_searcher(settings, lambda job, until=deadline: task.wait(job, until))
            state.set_up_ranks(settings, task.wait, restart=True)

        return tuple(self._run(set_up).errors)

    def new_game(self) -> None:
        """The next search starts with a cleared table and searcher."""
        self._runner.require_open()
        self._runner.thread.submit(self._state.new_game)

    @property
    def options(self) -> Settings:
        """The value of every option, by name."""
        return MappingProxyType(self._options.values)

    @property
    def declared_options(self) -> Sequence[Option]:
        """Those to offer a user."""
        return self._options.declared

    @property
    def evaluation(self) -> Evaluation:
        """The one that the last set-up loaded."""
        return self._state.evaluation

    def raw_score(self, position: Position) -> int:
        """By that evaluation, in its own units. Raises ValueError if it is a plug-in's, and fails."""
        guard = GuardedEvaluation(self.evaluation)
        return call_plug_in(guard.inner, lambda: guard.evaluator().raw(position), self._set_up_seconds)

    @property
    def searcher(self) -> Searcher | None:
        """The instance that the last set-up made, which holds whatever its last search left in it."""
        return self._state.searcher

    def close(self) -> None:
        """Stops any search, and ends the threads and the ranks."""
        self._runner.close(self._state.close)

    def __enter__(self) -> Engine:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _settings_for(self, position: Position, limits: GoLimits) -> Settings:
        """The options as they are now, with what this one `go` puts in their place."""
        given = {name: value for name, value in (("MultiPV", limits.multipv), ("Seed", limits.seed)) if value}
        rules = {} if position.rules == Rules() else settings_for(position.rules)
        return {**self._options.values, **given, **rules}

    def _run(self, work: Callable[[Task], object], on_message: Notify | None = None) -> Task:
        """Has the Engine's thread do work that is no `go`, and waits for it."""

        def run(task: Task) -> Task:
            with thinking.surviving_faults(self._state, task):
                work(task)
            return task

        def start(done: Callable[[Task], object]) -> None:
            self._runner.start(partial(Task, self._runner.wakeup), run, done, None, on_message)

        return self._runner.block(start)


def _as_position(position: Position | str) -> Position:
    if not isinstance(position, Position | str):
        raise TypeError(f"a position is a Position or an SFEN, not {position!r}")
    if isinstance(position, str):
        return parse_position(position if position.startswith(("startpos", "sfen ")) else f"sfen {position}")
    return position
