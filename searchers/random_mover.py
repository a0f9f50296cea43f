"""The smallest searcher there is."""

import random

from cython_ext import Move
from searchers.contract import Searcher
from searchers.thread import SearchThread


class RandomMover(Searcher):
    name = "random"

    def think(self, main: SearchThread) -> Move:
        # With the position mixed in, one seed gives one game, and not the same choice on every move.
        seed = main.limits.seed
        rng = random.Random(f"{seed} {main.root_pos.sfen()}") if seed else random
        return rng.choice(main.root_moves)
