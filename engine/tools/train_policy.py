"""Train the move policy on the quiet moves of games from `kodachi selfplay`, in one pass."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from engine.tools import terminal
from engine.tools.files import write_atomically
from engine.tools.learning.dataset import Dataset, start_of
from engine.tools.learning.records import DataError
from searchers.policy.files import SHIPPED, policy_bytes, read_weights
from searchers.policy.trainer import PolicyTrainer

# The learning rate decays exponentially over the pass.
_FIRST_RATE, _LAST_RATE = 0.04, 0.001


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="kodachi train-policy", description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="files of games")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path(SHIPPED.name),
        help=f"the policy to write; to ship it, copy it to searchers/policy (default: {SHIPPED.name})",
    )
    parser.add_argument("--start-from", type=Path, metavar="POLICY", help="go on from this one (default: from nothing)")
    flags = parser.parse_args(arguments)
    return terminal.run("train-policy", lambda: _train(flags.files, flags.out, flags.start_from))


def _train(files: list[Path], out: Path, start_from: Path | None) -> None:
    if not out.parent.is_dir():
        raise terminal.UserError(f"there is no folder {out.parent}")
    if out.is_dir():
        raise terminal.UserError(f"{out} is a folder")
    try:
        trainer = PolicyTrainer(read_weights(start_from) if start_from else b"")
    except ValueError as error:
        raise terminal.UserError(str(error)) from error
    dataset = Dataset(files, terminal.warn)
    _run_pass(trainer, dataset, held_out=False)
    if not trainer.positions:
        raise DataError("the games hold no quiet move to learn from")
    write_atomically(out, policy_bytes(trainer.rounded()))
    terminal.say(f"Wrote {out}, from {trainer.positions:,} positions")
    _run_pass(trainer, dataset, held_out=True)
    if count := trainer.positions:
        terminal.say(
            f"{count:,} held-out positions: top-1 accuracy {trainer.hits / count:.1%}, loss {trainer.loss / count:.3f}"
        )


def _run_pass(trainer: PolicyTrainer, dataset: Dataset, *, held_out: bool) -> None:
    """Held-out games are scored, and not learned from."""
    trainer.positions = trainer.hits = trainer.loss = 0
    with terminal.bar("validating" if held_out else "training", 1) as show:
        for path, record, progress in dataset.records(held_out, seed=0):
            show(progress)
            rate = 0 if held_out else _FIRST_RATE * (_LAST_RATE / _FIRST_RATE) ** progress
            try:
                trainer.learn_game(start_of(record.game.sfen), record.game.plies, rate)
            except ValueError as error:
                raise DataError(f"{path} is corrupt at byte {record.start}: {error}") from error
