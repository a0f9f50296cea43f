"""Play games with the best network so far, train a new one on them, and keep it if it passes the SPRT.

The winner is FOLDER/best.knet. Run it again to finish an interrupted generation, or to make the next.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from cython_ext import load_network
from cython_ext.nnue import files
from engine.core.evaluation_faults import is_plug_in
from engine.core.evaluations import HANDCRAFTED, SHIPPED
from engine.tools import terminal
from engine.tools.engines import evaluation_named
from engine.tools.files import write_atomically
from engine.tools.learning import steps


def main(arguments: Sequence[str]) -> int:
    parser = steps.new_parser("generation", __doc__)
    add = parser.add_argument
    add("folder", type=Path, help="for the games, networks, plots and results")
    add(
        "--eval",
        default=SHIPPED,
        help="what plays until a network has won: shipped, handcrafted, a plug-in or our network",
    )
    add("--count", type=terminal.number(int, 1, 10_000), default=1, help="generations to make")
    steps.add_play_flags(parser)
    add(
        "--window", type=terminal.number(int, 1, 10_000), default=2, help="train on this many of the latest generations"
    )
    steps.add_training_flags(parser)
    add("--games", type=terminal.number(int, 2, 10**6), default=1000, help="in the match, at most")
    add("--match-nodes", type=terminal.number(int, 1, 10**8), default=600, help="as --nodes, for the match")
    flags = parser.parse_args(arguments)

    def work() -> None:
        steps.require_training_extra()
        flags.folder.mkdir(parents=True, exist_ok=True)
        for _ in range(flags.count):
            _make_generation(flags.folder, flags)

    return terminal.run("generation", work)


def _make_generation(folder: Path, flags: argparse.Namespace) -> None:
    def path(number: int, suffix: str) -> Path:
        return folder / f"{number:03}.{suffix}"

    number = next(number for number in count(1) if not path(number, "result").exists())
    best = folder / "best.knet"
    opponent_name = str(best) if best.exists() else flags.eval
    opponent = evaluation_named(opponent_name)
    start_from = {HANDCRAFTED: None, SHIPPED: files.SHIPPED}.get(opponent_name.lower(), Path(opponent_name))
    start_from = None if is_plug_in(opponent) else start_from
    # Find out now, and not after hours of play, whether training could start from it.
    if start_from and (width := files.read_weights(start_from)[0]) > flags.width:
        raise files.NetworkError(f"{start_from} has width {width}, so --width must be at least that")

    steps.play(path(number, "kgames"), opponent, flags)
    recent = [path(earlier, "kgames") for earlier in range(max(1, number - flags.window + 1), number + 1)]
    steps.train([games for games in recent if games.exists()], path(number, "knet"), start_from, flags)
    candidate, seed = load_network(path(number, "knet")), f"{flags.seed} {number}"
    tally = steps.run_gate(candidate, opponent, flags.match_nodes, flags.games, flags.threads, seed)

    score, has_won = tally.score, tally.has_passed(flags.games)
    if has_won:
        write_atomically(best, path(number, "knet").read_bytes())
    result = f"Generation {number}: {score} at {flags.match_nodes} nodes a move; {'kept' if has_won else 'not kept'}"
    write_atomically(path(number, "result"), f"{result}\n".encode())
    print(result, flush=True)
