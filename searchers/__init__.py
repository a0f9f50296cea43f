"""The Searcher contract, and all that a searcher needs to meet it."""

from searchers.contract import Searcher
from searchers.direct import Analysis, analyse
from searchers.limits import MATE, Limits, Line
from searchers.options import Check, Combo, Filename, Option, Spin, String
from searchers.subsearch import Subsearcher
from searchers.thread import SearchThread

__all__ = [
    "MATE",
    "Analysis",
    "Check",
    "Combo",
    "Filename",
    "Limits",
    "Line",
    "Option",
    "SearchThread",
    "Searcher",
    "Spin",
    "String",
    "Subsearcher",
    "analyse",
]
