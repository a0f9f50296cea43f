"""Mate problems against a peer: how many each solves in the same time and memory, and how long both take."""

from __future__ import annotations

import argparse
import contextlib
import time
from pathlib import Path
from statistics import geometric_mean

from engine.system.paths import CHECKOUT, KODACHI
from engine.system.textfile import read_lines
from engine.tools.client import UsiClient
from engine.tools.terminal import name_and_value


def seconds_to_mate(engine: UsiClient, sfen: str, limit: float) -> float | None:
    engine.configure({})
    engine.send(f"position sfen {sfen}")
    began = time.perf_counter()
    engine.send(f"go mate {round(limit * 1000)}")
    verdict = engine.until("checkmate", limit + 60)[-1].split()[1]
    return None if verdict in ("nomate", "timeout") else time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path, help="an SFEN on each line")
    parser.add_argument("--against", type=Path, required=True, help="a USI engine that answers go mate")
    parser.add_argument("--peer-option", type=name_and_value, action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--seconds", type=float, default=12)
    parser.add_argument("--hash", type=int, default=1024, metavar="MB")
    flags = parser.parse_args()
    peer, rows = flags.against.resolve(), []
    with contextlib.ExitStack() as stack:
        engines = [
            stack.enter_context(UsiClient(*start)) for start in ((KODACHI, CHECKOUT), ([str(peer)], peer.parent))
        ]
        for engine, options in zip(engines, ([("MateShorteningTime", "0")], flags.peer_option), strict=True):
            engine.greet()
            engine.configure({"USI_Hash": flags.hash, "Threads": 1, **dict(options)})
        print("line  Kodachi     peer")
        for line in read_lines(flags.problems):
            rows.append([seconds_to_mate(engine, line.text, flags.seconds) for engine in engines])
            print(f"{line.number:4}", *(f"{took:8.3f}" if took else f"{'-':>8}" for took in rows[-1]), flush=True)
    print("solved", *(sum(map(bool, times)) for times in zip(*rows, strict=True)), "of", len(rows))
    if both := [(ours, theirs) for ours, theirs in rows if ours and theirs]:
        total, peer_total = map(sum, zip(*both, strict=True))
        print(
            f"on the {len(both)} that both solve: {total:.1f} s and {peer_total:.1f} s, ratio {total / peer_total:.2f}"
        )
        print(f"geometric mean of the ratios: {geometric_mean(ours / theirs for ours, theirs in both):.2f}")


if __name__ == "__main__":
    main()
