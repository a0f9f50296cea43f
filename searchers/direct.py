"""One search from Python, with no engine around it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from cython_ext import Evaluation, Move, Position, TranspositionTable, load_network
from searchers.contract import Searcher
from searchers.limits import Limits, Line
from searchers.registry import Registry, create
from searchers.search import new_search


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
    """Runs a fresh searcher, given as a class or a built-in name, on the calling thread. What it raises is raised."""
    root_moves = position.legal_moves()
    if not root_moves:
        raise ValueError("the position has no legal move")
    instance = _instance(searcher, settings or {})
    instance.clear()
    table = table or TranspositionTable(16 * instance._hash_parts, instance._hash_parts)
    search = new_search(position, limits, table, evaluation or load_network())
    move = instance.think(search.thread(0))
    if move not in root_moves:
        raise ValueError(f"the searcher returned {move!r}, which is no root move")
    return Analysis(move, search.lines_for(move), search.nodes)


def _instance(searcher: str | type[Searcher], settings: Mapping[str, Any]) -> Searcher:
    if isinstance(searcher, str):
        classes = Registry().classes
        if searcher not in classes:
            raise ValueError(f"the built-in searchers are {', '.join(classes)}, not {searcher!r}")
        searcher = classes[searcher]
    options = {option.name: option for option in searcher.options}
    if unknown := settings.keys() - options.keys():
        raise ValueError(f"{searcher.__name__} has no option {min(unknown)!r}")
    return create(searcher, {name: options[name].parse(str(value)) for name, value in settings.items()})
