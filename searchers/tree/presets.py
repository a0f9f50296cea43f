"""The named mixes. From `Uct` to `BestFirst`, each changes one part of one before it."""

from __future__ import annotations

from dataclasses import replace

from searchers.tree.mix import Mix
from searchers.tree.root_mate_search import RootMateSearcher
from searchers.tree.searcher import TreeSearcher


class MonteCarlo(TreeSearcher):
    """No tree: the root moves get equal numbers of playouts."""

    name = "montecarlo"
    mix = Mix(expansion="never", exploration="even")


class Uct(TreeSearcher):
    name = "uct"
    mix = Mix(c=0.5)


class DepthFirstUct(TreeSearcher):
    """Depth-first UCT (df-UCT): climbs only as far as a better move has appeared."""

    name = "df-uct"
    mix = replace(Uct.mix, descent="depth-first")


class UctEval(TreeSearcher):
    name = "uct-eval"
    mix = Mix(leaf="evaluate", expansion="all", c=0.1)


class UctMinimax(TreeSearcher):
    name = "uct-minimax"
    mix = replace(UctEval.mix, backup="minimax")


class UctGreedy(TreeSearcher):
    name = "uct-greedy"
    mix = replace(UctEval.mix, exploration="none")


class BestFirst(TreeSearcher):
    """Best-first minimax (Korf and Chickering, 1996)."""

    name = "bestfirst"
    mix = replace(UctMinimax.mix, exploration="none")


class Puct(TreeSearcher):
    """The search of AlphaZero and dlshogi. `PolicyFile` may name a model in place of our policy and evaluation."""

    name = "puct"
    mix = Mix(leaf="network", exploration="puct", c=1.5)


FIXED_DEPTH_HYBRID = Mix(
    leaf="alphabeta", margin=120, neglect=6, expansion="all", backup="minimax", exploration="annealed", c=0.08
)
"""The strongest mix whose simulations are all short."""


class Hybrid(RootMateSearcher):
    """The strongest mix that play has found."""

    name = "hybrid"
    mix = replace(FIXED_DEPTH_HYBRID, exploration="deepening", margin=20, temperature=20)
    _hash_parts = 2


TREE_SEARCHERS = (MonteCarlo, Uct, DepthFirstUct, UctEval, UctMinimax, UctGreedy, BestFirst, Puct, Hybrid)
PRESETS = {searcher.name: searcher.mix for searcher in TREE_SEARCHERS}
