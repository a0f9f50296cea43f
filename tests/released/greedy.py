"""A plug-in that looks one move ahead. Copy it into `plugins/`, and set `Searcher` to `greedy`."""

import random

from cython_ext import Move
from searchers import MATE, Line, Searcher, SearchThread, Spin


class Greedy(Searcher):
    name = "greedy"
    options = (Spin("GreedyNoise", default=20, minimum=0, maximum=1000),)

    def think(self, main: SearchThread) -> Move:
        lines = [Line((move,), self.score(main, move)) for move in main.root_moves]
        lines.sort(key=lambda line: line.score, reverse=True)
        main.report(*lines[: main.limits.multipv])
        return lines[0].pv[0]

    def score(self, thread: SearchThread, move: Move) -> int:
        position = thread.root_pos
        position.push(move)
        thread.count_nodes()
        if position.legal_moves():
            # The evaluator speaks for the side to move, which is now the opponent.
            score = -thread.evaluator.evaluate(position) + random.randint(0, self.settings["GreedyNoise"])
        else:
            score = MATE - 1
        position.pop()
        return score
