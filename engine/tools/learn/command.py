"""Play, train, test and promote networks without end, at idle priority. FOLDER/best.knet is the best so far.

Run it again to go on where it stopped.
"""

from __future__ import annotations

import argparse
import contextlib
import math
import os
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from cython_ext.nnue import files
from engine.core.threads import CORES
from engine.system.priority import idle_priority
from engine.tools import terminal
from engine.tools.learn.folder import Folder
from engine.tools.learn.replay import BYTES_PER_POSITION
from engine.tools.learn.shipping import ship
from engine.tools.learning import gate, steps
from engine.tools.terminal import number

_GRACE_SECONDS = 5
_ROUNDS_IN_A_WINDOW = 8  # at least, or games would be deleted while they wait


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("kodachi learn", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="for the networks, the games, the log and the plot")
    add("--minutes", type=number(float, 0, 10**7), default=math.inf, metavar="N", help="end after this long")
    action = parser.add_mutually_exclusive_group().add_argument
    action("--pause", action="store_true", help="pause the learner that runs in the folder")
    action("--resume", action="store_true", help="let it go on")
    action("--ship", action="store_true", help="make best.knet this Kodachi's own network, and keep the log beside it")
    add("--pool", type=Path, nargs="+", default=[], metavar="FOLDER", help="also learn from these learners' games")
    add("--start-from", type=Path, metavar="NET", help="a new folder's first network, in place of the shipped one")
    add("--nodes", type=number(int, 1, 10**6), metavar="N", help="of a move in self-play; by default, from the log")
    for flag, kind, default, meaning in (
        ("--threads", number(int, 1, 1024), CORES, "cores to use"),
        ("--window", number(int, 1, 10**6), 200, "MB of the newest games to keep; a MB is 250,000 positions"),
        ("--positions", number(int, 1, 10**7), 1_000_000, "fresh ones for a round of training"),
        ("--test-minutes", number(float, 0, 10**5), 6, "core-minutes between tests, at least"),
        ("--games", number(int, 2, 10**6), gate.MAX_GAMES, "in a test, at most"),
    ):
        add(flag, type=kind, default=default, metavar="N", help=f"{meaning} (default: {default:,})")
    add("--device", choices=["auto", "cpu", "cuda"], default="auto", help="for training; auto takes a GPU if it can")
    flags = parser.parse_args(arguments)
    return terminal.run("learn", lambda: _dispatch(Folder(flags.folder), flags))


def _dispatch(folder: Folder, flags: argparse.Namespace) -> None:
    if flags.ship:
        ship(folder, flags.threads, flags.games)
    elif flags.pause:
        folder.require_learner()
        folder.paused.touch()
    elif flags.resume:
        folder.require_learner()
        folder.paused.unlink(missing_ok=True)
    else:
        _learn(folder, flags)


def _learn(folder: Folder, flags: argparse.Namespace) -> None:
    deadline = time.monotonic() + 60 * flags.minutes
    for other in flags.pool:
        if not other.is_dir():
            raise terminal.UserError(f"cannot pool games from {other}: there is no such folder")
    with folder.opened(flags.start_from or files.SHIPPED) as log, _ending_by(deadline), idle_priority():
        device = steps.start_torch(flags.device, flags.threads // 4)
        from engine.tools.learn.learner import Learner, Settings

        window_bytes = flags.window * 10**6
        settings = Settings(
            threads=flags.threads,
            device=device,
            nodes=flags.nodes,
            round_positions=min(flags.positions, window_bytes // BYTES_PER_POSITION // _ROUNDS_IN_A_WINDOW),
            test_seconds=60 * flags.test_minutes,
            test_games=flags.games,
            window_bytes=window_bytes,
            pool=flags.pool,
            deadline=deadline,
        )
        Learner(folder, log, settings).learn()


@contextlib.contextmanager
def _ending_by(deadline: float) -> Iterator[None]:
    """On a busy machine an idle process may not get as far as its next look at the clock. A kill is always safe."""
    timer = threading.Timer(min(deadline - time.monotonic() + _GRACE_SECONDS, threading.TIMEOUT_MAX), os._exit, [0])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
