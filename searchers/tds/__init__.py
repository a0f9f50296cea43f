"""One UCT tree over many ranks: TDS-UCT and TDS-df-UCT (Yoshizoe et al., 2011). docs/cluster.md gives the reasons.

In transposition-table-driven scheduling (TDS; Romein et al., 1999), a position's key names its home rank, which alone
stores its node (`_store.pxd`). Jobs (`_jobs.pxd`) travel to the nodes. `_rank.pyx` is what a rank does with one,
`_selection.pxd` says where it goes and how far it must climb back, and `loop.py` drives a rank. `simulation.pyx`
drives many on one core, for `kodachi scaling`.
"""

from searchers.tds._rank import Plan, Rank
from searchers.tds._store import Store

__all__ = ["Plan", "Rank", "Store"]
