"""Train a network on files of games. Run it again to go on from its last checkpoint."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from engine.tools.learning import steps
from engine.tools.terminal import run


def main(arguments: Sequence[str]) -> int:
    parser = steps.new_parser("train", __doc__)
    parser.add_argument("data", type=Path, nargs="+", help="files of games, or of PSV or hcpe positions")
    parser.add_argument("--out", type=Path, default=Path("network.knet"), help="the network to write")
    parser.add_argument("--start-from", type=Path, help="an earlier network of ours, as wide or narrower")
    steps.add_training_flags(parser)
    flags = parser.parse_args(arguments)
    return run("train", lambda: steps.train(flags.data, flags.out, flags.start_from, flags))
