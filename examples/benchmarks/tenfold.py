"""What ten times the usual game, table and number of threads cost. `large_book.py` does the same for a book."""

import random
import re
import statistics
import time
from pathlib import Path

from cython_ext import Position
from engine.system.paths import CHECKOUT, KODACHI
from engine.tools.client import UsiClient

USUAL = {"plies": 150, "USI_Hash": 256, "Threads": 4}


def long_game(plies):
    rng, position = random.Random(0), Position()
    while len(position.moves) < plies:
        position.push(rng.choice(position.legal_moves()))
        if position.outcome() or position.mate_in_one():
            position.pop()
            position.pop()
    return f"startpos moves {' '.join(map(str, position.moves))}"


def milliseconds(work):
    times = []
    for _ in range(7):
        began = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - began))
    return statistics.median(times)


def measure(searcher, plies, **options):
    game = long_game(plies)
    with UsiClient(KODACHI, CHECKOUT) as engine:
        engine.configure({"Searcher": searcher, **options})
        move = milliseconds(lambda: engine.go(game, "nodes 100"))
        new_game = milliseconds(lambda: (engine.go("startpos", "nodes 100"), engine.configure({})))
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{engine.process.pid}/status").read_text())[1]) >> 10
    return f"{move:9.1f} {new_game:13.1f} {peak:8}"


if __name__ == "__main__":
    print("searcher   tenfold    move ms   new game ms  peak MB")
    for searcher in ("alphabeta", "hybrid"):
        for name in ("nothing", *USUAL):
            sizes = {key: 10 * size if key == name else size for key, size in USUAL.items()}
            print(f"{searcher:10} {name:8}", measure(searcher, **sizes), flush=True)
