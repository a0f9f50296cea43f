"""Transposition-table-driven scheduling (TDS; Romein et al., 1999). docs/tds.md gives the reasons.

A position's key names its home rank, which alone stores what is known of it, and jobs travel to the positions.
`_rank.pyx` is the runtime, and each folder is one algorithm's job handlers. `loop.py` drives a rank, and
`simulation.pyx` drives many on one core, for `kodachi scaling`.
"""

from searchers.tds._rank import Rank

__all__ = ["Rank"]
