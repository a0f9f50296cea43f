"""Learn alpha-beta's policy from files of `kodachi selfplay`. To ship it, copy it to searchers/alphabeta."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from engine.tools.files import write_atomically
from engine.tools.learning._imitation import Imitator
from engine.tools.learning.dataset import Dataset, start_of
from engine.tools.learning.records import DataError
from searchers.alphabeta._policy import SHIPPED, policy_bytes

_FIRST_RATE, _LAST_RATE = 0.04, 0.001


def learn(dataset: Dataset) -> Imitator:
    imitator = Imitator()
    for _, record, share in dataset.records(held_out=False, seed=0):
        rate = _FIRST_RATE * (_LAST_RATE / _FIRST_RATE) ** share
        imitator.learn_game(start_of(record.game.sfen), record.game.plies, rate)
    if not imitator.positions:
        raise DataError("the games hold no quiet move to learn from")
    imitator.positions = imitator.hits = imitator.loss = 0
    for _, record, _ in dataset.records(held_out=True, seed=0):
        imitator.learn_game(start_of(record.game.sfen), record.game.plies, 0)
    return imitator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, default=Path(SHIPPED.name))
    arguments = parser.parse_args()
    try:
        imitator = learn(Dataset(arguments.files, print))
        write_atomically(arguments.out, policy_bytes(imitator.rounded()))
    except (DataError, OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    if count := imitator.positions:
        print(f"{count} held-out positions: {imitator.hits / count:.1%} guessed, loss {imitator.loss / count:.3f}")


if __name__ == "__main__":
    main()
