"""Next-move problems, whose answer is the first move of each record: how many Kodachi finds, and how many a peer."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from engine.records import Record, read_records
from engine.system.paths import CHECKOUT, KODACHI
from engine.tools.client import UsiClient
from engine.tools.terminal import name_and_value


def missed(engine: UsiClient, problems: Sequence[Record], movetime: int) -> list[int]:
    """The problems' numbers, from 1. Each is a new game, so none gains from the one before."""
    numbers = []
    for number, problem in enumerate(problems, 1):
        engine.configure({})
        if engine.go(f"sfen {problem.start.sfen()}", f"movetime {movetime}").move != str(problem.moves[0]):
            numbers.append(number)
    return numbers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path, help="a folder of records")
    parser.add_argument("--against", type=Path, help="a USI engine")
    parser.add_argument("--peer-option", type=name_and_value, action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--movetime", type=int, default=1000, metavar="MS")
    flags = parser.parse_args()
    problems = read_records(flags.problems)
    players: list[tuple[str, Sequence[str], Path, dict[str, str]]] = [("Kodachi", KODACHI, CHECKOUT, {})]
    if peer := flags.against and flags.against.resolve():
        players.append((peer.name, [str(peer)], peer.parent, dict(flags.peer_option)))
    for name, command, folder, options in players:
        with UsiClient(command, folder) as engine:
            engine.greet()
            engine.configure(options)
            numbers = missed(engine, problems, flags.movetime)
        print(f"{name}: {len(problems) - len(numbers)} of {len(problems)} solved; missed {numbers}")


if __name__ == "__main__":
    main()
