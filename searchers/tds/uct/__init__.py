"""One tree over many ranks: TDS-UCT and TDS-df-UCT (Yoshizoe et al., 2011), and a tree with searching leaves.

A job is a descent (`_descent.pxd`). `_handlers.pyx` is what a rank does with one, `_selection.pxd` says where it goes
and how far it must climb back, and `_store.pxd` holds the nodes.
"""

from searchers.tds.uct._handlers import Plan, TreeRank
from searchers.tds.uct._store import Store
from searchers.tds.uct.schedule import Schedule

__all__ = ["Plan", "Schedule", "Store", "TreeRank"]
