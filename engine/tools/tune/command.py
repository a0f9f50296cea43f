"""The command line of `kodachi tune`, and the processes that play its games."""

from __future__ import annotations

import argparse
import random
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from cython_ext import load_network
from engine.core.evaluations import SHIPPED
from engine.core.threads import CORES
from engine.system.paths import CHECKOUT
from engine.tools import terminal
from engine.tools.files import write_atomically
from engine.tools.terminal import UserError, number
from engine.tools.tune.constants import TUNING, build_copy, read_constants, with_values
from engine.tools.tune.pairs import play_pair
from engine.tools.tune.spsa import Spsa

_PAIRS_A_JOB = 8  # between two updates of the constants
_MOST_JOBS = 61  # that Windows can wait for


def main(arguments: Sequence[str]) -> int:
    flags = _parser().parse_args(arguments)
    return terminal.run("tune", lambda: _run(flags))


def _run(flags: argparse.Namespace) -> None:
    if not (CHECKOUT / "setup.py").exists():
        raise UserError("it compiles a copy of Kodachi, so it must run in a clone")
    source, result = (CHECKOUT / TUNING).read_text("utf-8"), flags.folder / TUNING.name
    if result.exists():
        raise UserError(f"{result} is an earlier result. To go on from it, move it to {TUNING.as_posix()}")
    for network in flags.network:
        load_network(network)
    terminal.say(f"Compiling a tunable copy in {flags.folder}. The constants so far will be in {result}")
    build_copy(flags.folder, source)
    _tune(source, result, flags)
    terminal.say(f"Move {result} to {TUNING.as_posix()}, and play a match against the old constants.")


def _tune(source: str, result: Path, flags: argparse.Namespace) -> None:
    rng = random.Random(flags.seed)
    spsa = Spsa(read_constants(source), flags.rate, rng)
    networks = [str(path.absolute()) for path in flags.network] or [SHIPPED]
    # A spawned process inherits this path, and so imports the tunable copy.
    sys.path.insert(0, str(flags.folder.resolve()))
    with ProcessPoolExecutor(flags.jobs, get_context("spawn")) as pool, terminal.bar("tuning", flags.pairs) as show:
        for first in range(0, flags.pairs, _PAIRS_A_JOB * flags.jobs):
            last, trials = min(first + _PAIRS_A_JOB * flags.jobs, flags.pairs), []
            for pair in range(first, last):
                trial = spsa.perturb()
                conditions = networks[pair % len(networks)], flags.movetime, rng.getrandbits(40)
                trials.append((trial, pool.submit(play_pair, trial.plus, trial.minus, *conditions)))
            for trial, lead in trials:
                spsa.update(trial, lead.result())
            write_atomically(result, with_values(source, spsa.values).encode())
            show(last)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kodachi tune", description="Tunes alpha-beta's constants by its own games, with SPSA."
    )
    add = parser.add_argument
    add("folder", type=Path, help="for a tunable copy of Kodachi, and for the result")
    add("--pairs", type=number(int, 1, 10**9), default=2000, help="of games (%(default)s)")
    add("--movetime", type=number(float, 0.01, 10**6), default=4, metavar="MS", help="(%(default)s)")
    add("--network", type=Path, action="append", default=[], help="given several, pairs take them in turn")
    add("--rate", type=number(float, 1e-9, 100), default=0.012, help="the share of a step that a win moves (0.012)")
    add("--jobs", type=number(int, 1, 1024), default=min(CORES, _MOST_JOBS), help="processes (%(default)s)")
    add("--seed", type=int, default=0)
    return parser
