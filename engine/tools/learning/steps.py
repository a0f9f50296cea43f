"""The three steps of a generation as the commands run them: their flags, progress bars and messages."""

from __future__ import annotations

import argparse
import importlib.util
import os
from collections.abc import Sequence
from pathlib import Path

from cython_ext import Evaluation
from cython_ext.nnue.network import MAX_WIDTH
from engine.core.threads import CORES
from engine.system.paths import how_to_install
from engine.tools.learning.games import game_pairs, self_play
from engine.tools.learning.gate import Tally
from engine.tools.learning.hyperparameters import Hyperparameters
from engine.tools.learning.records import DataError, Game, GameWriter
from engine.tools.terminal import bar, number, warn


def new_parser(command: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"kodachi {command}", description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--threads", type=number(int, 1, 1024), default=CORES, help="cores to use")
    parser.add_argument("--seed", type=number(int, 0, 2**31), default=0, help="for openings, weights and shuffling")
    return parser


def add_play_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--positions", type=number(int, 1, 10**12), default=3_000_000, help="play until the file holds this many")
    add("--nodes", type=number(int, 1, 10**8), default=400, help="a move's search deepens until it has passed this")


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--width", type=int, choices=range(32, MAX_WIDTH + 1, 32), metavar="N", help="a multiple of 32")
    add("--device", choices=["auto", "cpu", "cuda"], default="auto", help="auto takes a GPU if there is one")


def add_training_flags(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser)
    add = parser.add_argument
    add("--epochs", type=number(int, 1, 10_000), help="passes over the games")
    add("--batch-size", type=number(int, 1, 1 << 18), help="positions a step")
    add("--learning-rate", type=number(float, 0, 1), help="at its peak")
    add("--weight-decay", type=number(float, 0, 10), help="pulls a square toward its rank and kind")
    add("--result-weight", type=number(float, 0, 1), help="the result's share of the target")
    add("--td-lambda", "--hindsight", type=number(float, 0, 1), help="the next ply's share of a ply's target")
    parser.set_defaults(**Hyperparameters()._asdict())


def play(path: Path, evaluation: Evaluation, flags: argparse.Namespace) -> None:
    with GameWriter(path, warn) as writer, bar("Playing", flags.positions) as show:
        seed = f"{flags.seed} {path.name}"
        self_play(writer, evaluation, flags.positions, flags.nodes, flags.threads, seed, lambda: show(writer.positions))
    print(f"{path}: {writer.games:,} games, {writer.positions:,} positions", flush=True)


def require_training_extra() -> None:
    if not importlib.util.find_spec("torch"):
        raise DataError(f"training needs PyTorch: {how_to_install('train')}")


def start_torch(device: str, threads: int) -> str:
    """Imports PyTorch, which takes seconds, and returns the device that `--device` comes to."""
    require_training_extra()
    # Threads that spin while they wait make training ten times slower when another program takes a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise DataError("PyTorch finds no GPU")
    torch.set_num_threads(max(1, threads))
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"


def train(data: Sequence[Path], network: Path, start_from: Path | None, flags: argparse.Namespace) -> None:
    device = start_torch(flags.device, flags.threads - 1)  # the loader has one
    from engine.tools.learning.dataset import Dataset
    from engine.tools.learning.training import Training

    if not network.parent.is_dir() or network.is_dir():
        raise DataError(f"cannot write the network {network}: it must be a file in a folder that exists")
    if any(network.resolve() == path.resolve() for path in data):
        raise DataError(f"{network} is a file of games, and would be overwritten")
    dataset = Dataset(data, warn, takes_packed=True)
    settings = Hyperparameters(*(getattr(flags, name) for name in Hyperparameters._fields))
    games = f"{dataset.games:,} games, " if dataset.games else ""
    print(f"Training on {games}{dataset.positions:,} positions", flush=True)
    training = Training(dataset, settings, network, start_from, device)
    if training.epochs:
        print(f"Going on from the checkpoint of epoch {len(training.epochs)}", flush=True)
    with bar("Training", 1) as show:
        while len(training.epochs) < settings.epochs:
            epoch = training.run_epoch(show)
            print(
                f"epoch {len(training.epochs)}: loss {epoch.training_loss:.6f}, held out {epoch.held_out_loss:.6f}, "
                f"{epoch.positions_per_second:,.0f} positions a second",
                flush=True,
            )
    print(f"{network}: rounding to integers moves a score by {training.export():.1f} on average", flush=True)


def run_gate(candidate: Evaluation, opponent: Evaluation, nodes: int, max_games: int, threads: int, seed: str) -> Tally:
    """Play until the SPRT has its answer, or for `max_games`."""
    tally = Tally()

    def add(as_black: Game, as_white: Game) -> bool:
        tally.add(as_black, as_white)
        return tally.has_passed(max_games) is None

    with bar("Testing", max_games) as show, game_pairs(candidate, opponent, nodes, threads, seed, add) as poll:
        while poll():
            show(tally.games, f"LLR {tally.llr:+.2f}")
    return tally
