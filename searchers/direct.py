"""One search from Python, with no engine around it."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cython_ext import Evaluation, Move, Position, TranspositionTable, load_network
from cython_ext.evaluator import raise_fault
from cython_ext.position import candidate_moves
from searchers.alphabeta import AlphaBeta
from searchers.contract import Searcher
from searchers.limits import Limits, Line
from searchers.minimax import Minimax
from searchers.non_promotions import mate_by_non_promotion, with_twins_last
from searchers.registry import Registry, create, is_built_in
from searchers.search import STACK_BYTES, SharedState, new_search
from searchers.thread import SearchThread


class Analysis(NamedTuple):
    """`lines` are the last that the searcher reported for `move`, best first."""

    move: Move
    lines: tuple[Line, ...]
    nodes: int


def analyse(
    position: Position,
    limits: Limits,
    searcher: str | type[Searcher] = "alphabeta",
    *,
    settings: Mapping[str, Any] | None = None,
    table: TranspositionTable | None = None,
    evaluation: Evaluation | None = None,
) -> Analysis:
    """Runs a fresh searcher, given as a class or a built-in name, on one thread. What it raises is raised."""
    instance = new_instance(searcher, settings or {})
    root_moves = root_moves_for(instance, position)
    instance.clear()
    table = table or TranspositionTable(16 * instance._hash_parts, instance._hash_parts)
    search = new_search(position, limits, table, evaluation or load_network(), root_moves=root_moves)
    is_compiled = type(instance) in (AlphaBeta, Minimax)
    main = search.thread(0)
    move = _think_interruptibly(instance, search, main) if is_compiled else instance.think(main)
    raise_fault(main.evaluator)
    return analysis_of(search, move, root_moves)


def root_moves_for(searcher: Searcher, position: Position) -> list[Move]:
    moves = [*candidate_moves(position), *mate_by_non_promotion(position)[:1]]
    if not moves:
        raise ValueError("the position has no legal move")
    return moves if is_built_in(type(searcher)) else with_twins_last(position, moves)


def analysis_of(search: SharedState, move: Move, root_moves: Sequence[Move]) -> Analysis:
    if move not in root_moves:
        raise ValueError(f"the searcher returned {move!r}, which is no root move")
    return Analysis(move, search.lines_for(move), search.nodes)


def _think_interruptibly(searcher: Searcher, search: SharedState, main: SearchThread) -> Move:
    """Python acts on Ctrl-C only in Python code, which these searchers do not reach for a whole iteration."""
    from concurrent.futures import ThreadPoolExecutor, wait

    threading.stack_size(STACK_BYTES)
    with ThreadPoolExecutor(1) as thread:
        try:
            move = thread.submit(searcher.think, main)
            # With a timeout, because Windows does not interrupt an endless wait.
            while wait([move], 0.2).not_done:
                pass
        finally:
            search.stop()
    return move.result()


def new_instance(searcher: str | type[Searcher], settings: Mapping[str, Any]) -> Searcher:
    if isinstance(searcher, str):
        classes = Registry().classes
        if searcher not in classes:
            raise ValueError(f"the built-in searchers are {', '.join(classes)}, not {searcher!r}")
        searcher = classes[searcher]
    options = {option.name: option for option in searcher.options}
    if unknown := settings.keys() - options.keys():
        raise ValueError(f"{searcher.__name__} has no option {min(unknown)!r}")
    return create(searcher, {name: options[name].parse(str(value)) for name, value in settings.items()})
