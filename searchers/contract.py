"""The Searcher contract: four hooks, of which a searcher overrides at least `think` or `search`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from cython_ext import Move
    from searchers.options import Option
    from searchers.thread import SearchThread


class Searcher:
    """Chooses a move. The engine keeps the protocol's promises, so a searcher never prints or parses USI."""

    name: ClassVar[str]
    """What the `Searcher` option calls it."""

    options: ClassVar[Sequence[Option]] = ()
    """Its own USI options."""

    settings: dict[str, Any]
    """The value of each of `options`, by name. It is filled in before any hook is called."""

    _hash_parts: ClassVar[int] = 1
    """The table takes one of this many parts of `USI_Hash`. The searcher may allocate the others."""

    @classmethod
    def _check(cls, settings: Mapping[str, Any]) -> None:
        """Raises ValueError for values of its options that do not go together."""

    @property
    def _scores_by_evaluation(self) -> bool:
        """Or are its scores win rates, of playouts or of a model?"""
        return True

    def _running_hook(self) -> tuple[str, bool] | None:
        """Asked from another thread when it is late: the user's hook that it is in, and whether that seems to hang."""
        return None

    def init(self) -> None:
        """Called once, for cheap tables."""

    def clear(self) -> None:
        """Called at `isready`, for slow set-up and to forget the last game."""

    def think(self, main: SearchThread) -> Move:
        """Called at `go` on the MainThread, with at least one root move. Returns the move to play."""
        main.start_workers()  # each Worker of engine/core/threads.py calls `self.search`
        try:
            self.search(main)
        finally:
            main.stop_workers()
        return main.best_move()

    def search(self, thread: SearchThread) -> None:
        """Called on every thread. It gives what it finds to `thread.report`."""
        raise NotImplementedError(f"{type(self).__name__} overrides neither think nor search")
