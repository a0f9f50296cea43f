"""How each SkillLevel errs: what its moves give away, as judged by a full-strength search of the same positions."""

from __future__ import annotations

import argparse
import itertools
from collections.abc import Iterator
from functools import cache
from statistics import median

from cython_ext import Position, load_network
from engine.system.paths import CHECKOUT, KODACHI
from engine.tools.client import UsiClient
from searchers import MATE, Limits, analyse

LEVELS = (0, 5, 10, 15)
JUDGE = Limits(nodes=10_000)
NETWORK = load_network()
DECIDED = 1500
SLIP, BLUNDER = 100, 1000


@cache
def worth(sfen: str, move: str) -> int:
    position = Position(sfen)
    position.push(move)
    return -analyse(position, JUDGE, evaluation=NETWORK).lines[0].score if position.legal_moves() else MATE


def open_positions(engine: UsiClient) -> Iterator[tuple[str, str]]:
    """Every third position of games at level 10, with the judge's move, until the game is decided."""
    for seed in itertools.count(1):
        engine.configure({"SkillLevel": 10, "Seed": seed})
        position = Position()
        while not position.outcome():
            if position.move_number % 3 == 0:
                best = analyse(position, JUDGE, evaluation=NETWORK)
                if abs(best.lines[0].score) > DECIDED:
                    break
                yield position.sfen(), str(best.move)
            position.push(engine.go(f"startpos moves {' '.join(map(str, position.moves))}", "").move)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=300)
    count = parser.parse_args().positions
    with UsiClient(KODACHI, CHECKOUT) as engine:
        engine.configure({"USI_Hash": 1})
        positions = list(itertools.islice(open_positions(engine), count))
        print(f"level  median loss  under {SLIP}  between  over {BLUNDER}")
        for level in LEVELS:
            losses = []
            for seed, (sfen, best) in enumerate(positions, 1):
                engine.configure({"SkillLevel": level, "Seed": seed})
                losses.append(max(0, worth(sfen, best) - worth(sfen, engine.go(f"sfen {sfen}", "").move)))
            good, bad = sum(loss < SLIP for loss in losses) / count, sum(loss > BLUNDER for loss in losses) / count
            print(f"{level:5}  {median(losses):11.0f}  {good:9.0%}  {1 - good - bad:7.0%}  {bad:9.0%}")


if __name__ == "__main__":
    main()
