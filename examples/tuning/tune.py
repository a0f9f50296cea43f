"""Tune alpha-beta's constants by its own games, with SPSA.

For each pair of games, every constant is moved a step up for one side and a step down for the other, by lot. Then all
move a little toward the side that won. So each game tests all the constants at once.
"""

from __future__ import annotations

import argparse
import math
import os
import random
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from constants import CHECKOUT, TUNING, build_copy, read_constants, with_values

_PAIRS_A_JOB = 8  # between two moves of the constants
_MOST_JOBS = 61  # that Windows can wait for


def perturbed(values: dict[str, float], steps: dict[str, float], lots: random.Random) -> tuple[list[int], list[int]]:
    """Rounded by lot, so that a small constant can drift between whole numbers."""
    centres = {name: value + lots.random() for name, value in values.items()}
    return (
        [math.floor(centre + steps[name]) for name, centre in centres.items()],
        [math.floor(centre - steps[name]) for name, centre in centres.items()],
    )


def tune(source: str, result: Path, flags: argparse.Namespace) -> None:
    # Nothing of Kodachi may be imported before the tunable copy is on the path, here and in the jobs.
    sys.path.insert(0, str(flags.folder.resolve()))
    from pairs import play_pair

    from engine.tools.files import write_atomically

    constants = read_constants(source)
    values = {name: float(constant.value) for name, constant in constants.items()}
    lots, networks = random.Random(flags.seed), flags.network or [None]
    with ProcessPoolExecutor(flags.jobs, get_context("spawn")) as pool:
        for first in range(0, flags.pairs, _PAIRS_A_JOB * flags.jobs):
            last, trials = min(first + _PAIRS_A_JOB * flags.jobs, flags.pairs), []
            for pair in range(first, last):
                steps = {name: lots.choice((-1, 1)) * constant.step for name, constant in constants.items()}
                terms = networks[pair % len(networks)], flags.movetime, lots.getrandbits(40)
                trials.append((steps, pool.submit(play_pair, *perturbed(values, steps, lots), *terms)))
            for steps, lead in trials:
                for name, step in steps.items():
                    values[name] += flags.rate * lead.result() * step
            write_atomically(result, with_values(source, values).encode())
            print(f"{last} of {flags.pairs} pairs", end="\r", flush=True)


def read_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for a tunable copy of Kodachi, and for the result")
    parser.add_argument("--pairs", type=int, default=2000)
    parser.add_argument("--movetime", type=float, default=4, help="in milliseconds")
    parser.add_argument("--network", action="append", help="given several, pairs take them in turn")
    parser.add_argument("--rate", type=float, default=0.012, help="the share of a step that a won game moves")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, _MOST_JOBS))
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    for name in ("pairs", "movetime", "rate", "jobs"):
        if not 0 < getattr(flags, name) < math.inf:
            parser.error(f"--{name} must be a number above 0")
    for network in flags.network or ():
        if not os.path.exists(network):
            parser.error(f"there is no network at {network}")
    return flags


def main() -> None:
    flags = read_flags()
    source, result = (CHECKOUT / TUNING).read_text(), flags.folder / TUNING.name
    try:
        if result.exists():
            raise ValueError(f"{result} is an earlier result. To go on from it, move it to {TUNING.as_posix()}")
        build_copy(flags.folder, source)
        tune(source, result, flags)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(f"interrupted; the constants so far, if any, are in {result}")
    print(f"\nMove {result} to {TUNING.as_posix()}, and play a match against the old constants.")


if __name__ == "__main__":
    main()
