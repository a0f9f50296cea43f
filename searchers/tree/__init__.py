"""One tree search whose parts can be swapped: Monte Carlo tree search (MCTS), best-first minimax, and all between.

`_walker.pyx` is the loop. Its parts are `_selection.pxd` (UCT and PUCT), `_leaves.pyx` and `_backup.pxd`; `_game.pxd`
is all that it knows of a game, and `_nodes.pxd` is its memory.
"""

from searchers.tree.growth import Branch, Growth, TwoPlayerGame, grow
from searchers.tree.mix import Mix
from searchers.tree.pgame import PGame
from searchers.tree.presets import PRESETS
from searchers.tree.searcher import TreeSearcher

__all__ = ["PRESETS", "Branch", "Growth", "Mix", "PGame", "TreeSearcher", "TwoPlayerGame", "grow"]
