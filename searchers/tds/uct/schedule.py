"""How the ranks share the work on a tree. docs/tds.md has what each choice is worth."""

from __future__ import annotations

from typing import NamedTuple


class Schedule(NamedTuple):
    jobs_per_rank: int = 4
    ranks_per_home: int = 1
    """One rank of so many stores nodes, and the others play out. At 1, every rank does both."""
    visits_per_job: int = 200
    """With such players, the search begins with one job a rank, and has another for so many visits of the root."""
    virtual_loss: float = 1
    """A job under a move counts as a visit that has won this share less than the move's mean."""
    lease: float = 1
    """The jobs under a move may hold back this share of its visits. At 0 there are no leases."""
