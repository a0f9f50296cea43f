"""The mate (tsume) solver: depth-first proof-number search, df-pn (Nagai, 2002).

`_search.pyx` is the loop, with the threshold controlling algorithm (TCA) against infinite loops. `_repetition.pxd`
deals with graph history interaction (GHI), and `_double_counting.pxd` with transpositions. docs/mates.md says why
each part is needed.
"""

from searchers.dfpn.solver import MateSolver, Solution

__all__ = ["MateSolver", "Solution"]
