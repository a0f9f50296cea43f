"""`Stochastic_Ponder`: ponder in the opponent's place, so that the table knows something of every reply."""

from __future__ import annotations

from cython_ext.position import candidate_moves, plies_of
from engine.core.search_task import SearchTask
from engine.core.state import EngineState
from searchers import Limits
from searchers.search import new_search


def ponder_on_every_reply(task: SearchTask, state: EngineState) -> None:
    """Until `ponderhit` or `stop`. Its lines are of the position before the GUI's, so they are not shown."""
    if not (task.settings["Stochastic_Ponder"] and task.limits.ponder and plies_of(task.position)):
        return
    before = task.position.copy()
    before.pop()
    if not (state.searcher and state.pool and state.table and (replies := candidate_moves(before))):
        return
    own = task.searcher_limits()
    limits = Limits(own.depth, own.nodes, seed=own.seed, draw_score=-own.draw_score)
    workers = state.pool.workers_for(state.searcher, on_clock=True, alone=state.skill.limited)
    evaluation = state.evaluation_for_search()
    shared = new_search(before, limits, state.table, evaluation, root_moves=replies, workers=workers)
    state.searched = True
    job = state.pool.main.start_thinking(state.searcher.think, shared, workers, lambda _: None)
    try:
        task.wait_while_held(job)
    finally:
        shared.stop()
    task.wait(job)
