"""One searcher at work inside another's search."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from typing import Any

from cython_ext import Evaluation, Evaluator, Position, TranspositionTable
from searchers.contract import Searcher
from searchers.direct import Analysis, analysis_of, new_instance, root_moves_for
from searchers.limits import Limits
from searchers.search import new_search
from searchers.thread import SearchThread


class _Borrowed(Evaluation):
    """A new evaluator would cost more than a shallow search."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def evaluator(self) -> Evaluator:
        return self._evaluator


class Subsearcher:
    """A searcher, by class or built-in name, for a plug-in to call. Each thread gets its own, and its own table."""

    def __init__(
        self,
        searcher: str | type[Searcher] = "alphabeta",
        *,
        settings: Mapping[str, Any] | None = None,
        megabytes: int = 16,
    ) -> None:
        self._searcher, self._settings, self._megabytes = searcher, dict(settings or {}), megabytes
        new_instance(searcher, self._settings)  # refuses a bad name or option now
        self.clear()

    def clear(self) -> None:
        """Forget what earlier calls have learned."""
        self._own = threading.local()

    def analyse(self, thread: SearchThread, position: Position, limits: Limits) -> Analysis:
        """It uses `thread`'s evaluation, counts its nodes there, and stops when that search does.

        If it is stopped before it has a line, `lines` is empty.
        """
        own = self._own
        if not hasattr(own, "table"):
            own.searcher = new_instance(self._searcher, self._settings)
            own.searcher.clear()
            own.table = TranspositionTable(self._megabytes, own.searcher._hash_parts)
        moves = root_moves_for(own.searcher, position)
        search = new_search(position, limits, own.table, _Borrowed(thread.evaluator), root_moves=moves)
        return analysis_of(search, thread._run_nested(search, own.searcher.think), moves)
