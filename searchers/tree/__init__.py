"""One tree search whose parts can be swapped: Monte Carlo tree search (MCTS), best-first minimax, and all between.

`_walker.pyx` is the loop. Its parts are `_selection.pxd` (UCT and PUCT), `_leaves.pyx` and `_backup.pxd`, or a user's
hooks, which `_hooks.pyx` calls. `_game.pxd` is all that it knows of a game, and `_nodes.pxd` is its memory.
`_batch.pyx` is the loop for a neural network.
"""

from searchers.tree._game import Game as Game  # for the stubs of TDS, as in __init__.pxd
from searchers.tree.growth import Branch, Growth, TwoPlayerGame, grow
from searchers.tree.hooks import HookError
from searchers.tree.match import play_match
from searchers.tree.mix import Mix
from searchers.tree.model import load_model
from searchers.tree.pgame import PGame
from searchers.tree.players import Player, alphabeta
from searchers.tree.presets import PRESETS
from searchers.tree.searcher import TreeSearcher

__all__ = [
    "PRESETS",
    "Branch",
    "Growth",
    "HookError",
    "Mix",
    "PGame",
    "Player",
    "TreeSearcher",
    "TwoPlayerGame",
    "alphabeta",
    "grow",
    "load_model",
    "play_match",
]
