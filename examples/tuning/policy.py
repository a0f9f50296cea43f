"""Learn alpha-beta's policy from files of `kodachi selfplay`. To ship it, copy it to searchers/alphabeta."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from engine.tools import terminal
from engine.tools.files import write_atomically
from engine.tools.learning._imitation import Imitator
from engine.tools.learning.dataset import Dataset, start_of
from engine.tools.learning.records import DataError
from searchers.alphabeta._policy import SHIPPED, policy_bytes

_FIRST_RATE, _LAST_RATE = 0.04, 0.001


def run_pass(imitator: Imitator, dataset: Dataset, *, held_out: bool) -> None:
    imitator.positions = imitator.hits = imitator.loss = 0
    for path, record, share in dataset.records(held_out, seed=0):
        rate = 0 if held_out else _FIRST_RATE * (_LAST_RATE / _FIRST_RATE) ** share
        try:
            imitator.learn_game(start_of(record.game.sfen), record.game.plies, rate)
        except ValueError as error:
            raise DataError(f"{path} is corrupt at byte {record.start}: {error}") from error


def learn(files: list[Path], out: Path) -> None:
    if not out.parent.is_dir():
        raise terminal.UserError(f"there is no folder {out.parent}")
    imitator, dataset = Imitator(), Dataset(files, terminal.warn)
    run_pass(imitator, dataset, held_out=False)
    if not imitator.positions:
        raise DataError("the games hold no quiet move to learn from")
    write_atomically(out, policy_bytes(imitator.rounded()))
    print(f"Wrote {out}, from {imitator.positions:,} positions")
    run_pass(imitator, dataset, held_out=True)
    if count := imitator.positions:
        print(f"{count:,} held-out positions: {imitator.hits / count:.1%} guessed, loss {imitator.loss / count:.3f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, default=Path(SHIPPED.name))
    flags = parser.parse_args()
    return terminal.run("policy", lambda: learn(flags.files, flags.out))


if __name__ == "__main__":
    sys.exit(main())
