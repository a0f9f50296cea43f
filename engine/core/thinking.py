"""What the Engine's own thread does for a search: set up, try the rules and the book, and wake the MainThread."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable, Iterator

from cython_ext import Evaluation, TranspositionTable
from cython_ext.table import use_part
from engine.core.jobs import describe
from engine.core.limits import is_on_clock
from engine.core.mate_task import MateTask
from engine.core.results import Message, Result
from engine.core.search_task import SearchTask
from engine.core.state import EngineState
from engine.core.stochastic_ponder import ponder_on_every_reply
from engine.core.task import DeadlineError, Task
from engine.core.threads import Workers
from searchers import SearchThread
from searchers.communicator import Communicator, Distributed
from searchers.registry import BUILT_IN
from searchers.search import SharedState, new_search


def choose_move(state: EngineState, task: SearchTask) -> Result:
    """By the rules, the book or a search. Each wait for another thread raises DeadlineError when time is up."""
    settings = task.settings
    if result := task.result_by_rules():
        return result
    reminders = state.reminders.take()
    try:
        is_set_up = state.set_up(settings, task.wait_for_set_up)
        task.look_for_known_mate()
        result = task.result_by_book()
        if reminders is not None:
            _tell_set_up(state, task, reminders)
        if result:
            return result
        if not is_set_up:
            return task.search_without_set_up()
        state.set_up_searcher(settings, task.wait)
        ponder_on_every_reply(task, state)
        if result := task.result_in_a_hurry():
            return result
        # Like other set-up, the ranks' first start is not taken out of `movetime`. Ranks that run may have stalled.
        on_clock = task.limits.has_clock or (state.cluster and state.cluster.running)
        state.set_up_ranks(settings, task.wait_half_the_time if on_clock else task.wait_off_clock, restart=False)
        _search(state, task)
    except DeadlineError:
        _give_up(state, task)
    return task.result_of_search()


def _tell_set_up(state: EngineState, task: SearchTask, reminders: list[Message]) -> None:
    """In a game's first search: what is still wrong, and what is in use."""
    book = state.book.path or ("built-in" if task.uses_built_in_book else "none")
    in_use = Message("info", f"evaluation {state.evaluation_name}, book {book}")
    for message in (*reminders, in_use):
        state.notify(message)


def _search(state: EngineState, task: SearchTask) -> None:
    limits = task.searcher_limits()
    if not (state.searcher and state.pool and state.table):
        return
    if task.settings["Seed"] and type(state.searcher) not in BUILT_IN:
        # For plug-ins that use `random`. With the position mixed in, each move gets other numbers.
        random.seed(f"{limits.seed} {task.position.sfen()}")
    on_clock = is_on_clock(task.limits)
    workers = state.pool.workers_for(state.searcher, on_clock=on_clock, alone=state.skill.limited)
    use_part(state.table, task.table_megabytes)
    shared = new_search(
        task.position,
        limits,
        state.table,
        state.evaluation_for_search(),
        root_moves=task.moves_to_search(),
        workers=workers,
        on_lines=task.note_lines,
        on_info=task.note_info,
    )
    _think(state, task, state.local_or_remote_searcher(on_clock=on_clock).think, shared, workers)


def solve(state: EngineState, task: MateTask) -> None:
    if task.position.legal_moves():
        state.set_up(task.settings, task.wait)
        state.set_up_searcher(task.settings, task.wait)
        if state.searcher and state.pool and state.table:
            state.searcher.clear()
            workers = state.pool.workers_for(state.searcher, on_clock=False)
            shared = new_search(task.position, task.limits, state.table, state.safe_evaluation, workers=workers)
            _think(state, task, state.searcher.think, shared, workers)


def search_as_rank(
    state: EngineState,
    task: Task,
    begin: Callable[[TranspositionTable, Evaluation, Workers], SharedState],
    communicator: Communicator,
    *,
    on_clock: bool,
) -> None:
    searcher = state.searcher
    assert isinstance(searcher, Distributed) and state.pool and state.table
    workers = state.pool.workers_for(searcher, on_clock=on_clock)
    shared = begin(state.table, state.evaluation_for_search(), workers)
    _think(state, task, lambda main: searcher.think_as_rank(main, communicator), shared, workers)


def _think(
    state: EngineState, task: Task, think: Callable[[SearchThread], object], shared: SharedState, workers: Workers
) -> None:
    """Wakes the MainThread (threads.py), and waits until it has finished."""
    assert state.pool
    state.searched = True
    task.attach(shared)
    job = state.pool.main.start_thinking(think, shared, workers, task.returned.append)
    task.wait(job)  # meanwhile it reports progress, and watches the deadline
    if state.report_evaluation():
        task.returned.clear()
    elif failure := job.failure or workers.failure:
        state.report_searcher(f"raised {failure}")


def _give_up(state: EngineState, task: Task) -> None:
    if task.shared:
        task.shared.stop()
    state.give_up_on_searcher()


@contextlib.contextmanager
def surviving_faults(state: EngineState, task: Task) -> Iterator[None]:
    """A fault of our own, or memory that has run out, must not cost the game."""
    try:
        yield
    except DeadlineError:
        _give_up(state, task)
    except Exception as error:
        state.notify(Message("error", f"internal fault: {describe(error)}"))
        _give_up(state, task)
