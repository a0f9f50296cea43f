"""Plays games on short clocks between all the searchers, and checks all that they say.

`python tests/checked_games.py GAMES [SEED]` prints each forfeit, error and complaint. A third of the games are at
600 ms of sudden death, and none has any grace.
"""

import random
import sys
import tempfile
from collections import Counter

from output_checker import MateWatcher, complaints
from support import Gui, errors

from cython_ext import Rules
from engine.records.game import Ply
from engine.records.positions import HANDICAPS, read_position, usi_text
from engine.records.random_openings import RandomOpenings
from engine.tools.game_loop import play_game
from searchers.registry import Registry

RULES = Rules(max_moves=320)
# Main time, increment and byoyomi.
CLOCKS = [(600, 0, 0), (300, 4, 0), (150, 0, 30)]


class Player:
    def __init__(self, gui, options, clock, is_timed, found):
        self.gui, self.options, self.found = gui, options, found
        self.left, self.increment, self.byoyomi = clock
        self.is_timed = is_timed
        self.watcher = MateWatcher()
        self.note(errors(gui.configure({"NetworkDelay": 20, "MaxMovesToDraw": RULES.max_moves, **options})), "")

    def __call__(self, position):
        text, extra = usi_text(position), f"binc {self.increment} winc {self.increment} byoyomi {self.byoyomi}"
        answer = self.gui.go(text, f"btime {int(self.left)} wtime {int(self.left)} {extra}")
        self.left += (self.increment - 1000 * answer.seconds) * self.is_timed
        if self.left < -self.byoyomi:
            self.note([f"out of time by {-self.left - self.byoyomi:.1f} ms, with a byoyomi of {self.byoyomi}"], text)
            return Ply("resign")
        self.left = max(0, self.left)
        said = complaints(text, answer.lines, chooses_freely=self.options["SkillLevel"] < 20)
        self.note(errors(answer.lines) + said + self.watcher.complaints(answer.lines), text)
        return Ply(answer.move)

    def note(self, faults, position):
        self.found += [f"{fault}; {self.options}; position {position}" for fault in faults]


def play(games, seed, clocks=CLOCKS, is_timed=True):
    """Yields each game's record, and what was wrong in it. Unless it `is_timed`, the clocks stand still."""
    rng, openings, searchers = random.Random(seed), RandomOpenings(seed), list(Registry().classes)
    with tempfile.TemporaryDirectory() as empty, Gui(empty) as one, Gui(empty) as other:
        guis = [gui.start(USI_Hash=16) for gui in (one, other)]
        for number in range(games):
            found, start = [], rng.choice(list(HANDICAPS)) if number % 5 == 4 else openings.get(number)
            choices = {"Searcher": [*searchers, *["alphabeta", "hybrid"] * 3], "Threads": [1, 1, 1, 2]}
            choices |= {"MultiPV": [1, 1, 3], "SkillLevel": [20] * 7 + [3, 12], "Seed": range(1, 1000)}
            settings = [{name: rng.choice(values) for name, values in choices.items()} for _ in guis]
            players = [
                Player(*each, clocks[number % len(clocks)], is_timed, found)
                for each in zip(guis, settings, strict=True)
            ]
            yield play_game(read_position(start, RULES), *players, lambda *_: None), found


if __name__ == "__main__":
    totals = Counter()
    for record, found in play(int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0):
        totals.update({"games": 1, "plies": len(record.plies), "faults": len(found), record.result.ending: 1})
        print(*found, sep="\n", end="\n" * bool(found), flush=True)
    print(dict(totals))
    sys.exit(bool(totals["faults"]))
