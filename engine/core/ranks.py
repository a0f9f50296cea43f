"""What the Engine needs of a cluster, for `Ranks`. A client hands it one, such as `engine.cluster.mpi_cluster`."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

from cython_ext import Evaluation
from engine.core.options import Settings
from engine.core.results import Notify
from engine.core.task import Wait
from searchers import Searcher


class RankConfiguration(NamedTuple):
    """What the engine has set up for itself, and every rank must have too. Another `game` clears their tables."""

    ranks: int
    host_file: str
    settings: Settings
    evaluation: Evaluation
    game: int


class Cluster(Protocol):
    @property
    def running(self) -> bool: ...

    def set_up(self, configuration: RankConfiguration, wait: Wait, *, restart: bool) -> None:
        """If `wait` gives up, the work goes on and the engine searches alone. Only `restart` revives failed ranks."""

    def remote_searcher(self, searcher: Searcher, *, on_clock: bool) -> Searcher:
        """What thinks in place of the searcher: itself, unless the ranks are ready."""

    def release(self) -> None:
        """Ends the ranks, without waiting for them."""

    def close(self) -> None:
        """Ends the ranks, for good."""


ClusterFactory = Callable[[Notify, Callable[[], object]], Cluster]
"""It is given where to report faults, and what to call when a job that the Engine waits for has ended."""
