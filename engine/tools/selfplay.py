"""Play games to learn from, and add them to a file. Run it again to go on where it stopped."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from engine.core.evaluations import SHIPPED
from engine.tools.engines import evaluation_named
from engine.tools.learning import steps
from engine.tools.terminal import run


def main(arguments: Sequence[str]) -> int:
    parser = steps.new_parser("selfplay", __doc__)
    parser.add_argument("file", type=Path, help="the file of games")
    parser.add_argument("--eval", default=SHIPPED, help="shipped, handcrafted, a plug-in's name, or a network's path")
    steps.add_play_flags(parser)
    flags = parser.parse_args(arguments)
    return run("selfplay", lambda: steps.play(flags.file, evaluation_named(flags.eval), flags))
