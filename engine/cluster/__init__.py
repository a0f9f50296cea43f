"""`Ranks`: a search in an MPI job, with the engine outside it.

In the engine, `manager.py` starts the job (`launch.py`, `job.py`), and `remote.py` is the searcher's proxy.
In the job, rank 0 runs `leader.py` and the others `follower.py`. Each has an Engine of its own, in `rank_engine.py`.
A tool runs a function of its own on the same ranks through `calls.py`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.core.ranks import Cluster
    from engine.core.results import Notify

__all__ = ["mpi_cluster"]


def mpi_cluster(notify: Notify, wake: Callable[[], object]) -> Cluster:
    """`Engine(cluster=mpi_cluster)` can use `Ranks`."""
    # Most users have no ranks, and should not wait for this import.
    from engine.cluster.manager import MpiCluster

    return MpiCluster(notify, wake)
