# TEMPORARY: import from searchers.dfpn.searcher.
from searchers.dfpn.searcher import MateSearcher

__all__ = ["MateSearcher"]
