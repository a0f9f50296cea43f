"""A sorted book of 1 GB, through USI: the time to `readyok`, the time from `go` to `bestmove`, and the memory."""

from __future__ import annotations

import argparse
import math
import os
import random
import re
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from cython_ext import Position
from engine.system.paths import CHECKOUT, KODACHI
from engine.tools.client import UsiClient, errors_in

MOVES_A_POSITION = 6
BYTES_A_POSITION = 200
# No search of one node gets this deep, so it marks a move as the book's.
BOOK_DEPTH = 32


def black_camps(count: int, rng: random.Random) -> dict[str, list[str]]:
    """Black's four ranks after some quiet moves, each with moves that stay within them."""
    camps: dict[str, list[str]] = {}
    while len(camps) < count:
        position = Position()
        for _ in range(30):
            moves = [str(move) for move in position.legal_moves() if str(move)[3] >= "f"]
            camps[position.sfen().split()[0].split("/", 5)[5]] = rng.sample(moves, MOVES_A_POSITION)
            position.push(rng.choice(moves))
            position.push("pass")
    return dict(sorted(camps.items()))


def flipped(ranks: str) -> str:
    return ranks[::-1].swapcase()


def write_book(path: Path, camps: dict[str, list[str]]) -> None:
    """Every White camp against every Black one, which comes out sorted without being held in memory."""
    endings = [
        f"{camp} b - 1\n" + "".join(f"{move} none 10 {BOOK_DEPTH} 100\n" for move in moves)
        for camp, moves in camps.items()
    ]
    with path.open("wb") as file:
        file.write(b"#YANEURAOU-DB2016 1.00\n")
        for white in sorted(map(flipped, camps)):
            file.write(f"sfen {white}/9/".join(["", *endings]).encode())
        file.flush()
        os.fsync(file.fileno())


def position_that_is(kind: str, camps: dict[str, list[str]], rng: random.Random) -> str:
    while True:
        white, black = rng.choices(list(camps), k=2)
        board = f"{flipped(white)}/9/{black}"
        # A check from the other camp can make all the book's moves illegal.
        if any(map(Position(f"{board} b - 9").is_legal, camps[black])):
            break
    if kind == "not found":
        board = board.replace("P", "+P", 1)
    return f"{flipped(board)} w - 10" if kind == "found flipped" else f"{board} b - 9"


def drop_from_cache(path: Path) -> None:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def peak_megabytes(engine: UsiClient) -> float:
    status = Path(f"/proc/{engine.process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def measure(path: Path, camps: dict[str, list[str]], lookups: int, rng: random.Random) -> None:
    with UsiClient(KODACHI, CHECKOUT) as engine:
        engine.configure({"USI_Hash": 1})
        engine.go("startpos", "nodes 1")
        without = peak_megabytes(engine)
        drop_from_cache(path)
        began = time.perf_counter()
        if errors := errors_in(engine.configure({"BookFile": path})):
            raise SystemExit(errors[0])
        print(f"ready in {time.perf_counter() - began:.3f} s, with nothing cached")

        for cached in (False, True):
            for kind in ("found", "found flipped", "not found"):
                times = []
                for _ in range(lookups):
                    sfen = position_that_is(kind, camps, rng)
                    if cached:
                        engine.go(f"sfen {sfen}", "nodes 1")
                    else:
                        drop_from_cache(path)
                    answer = engine.go(f"sfen {sfen}", "nodes 1")
                    if (answer.last("depth") == BOOK_DEPTH) == (kind == "not found"):
                        raise SystemExit(f"wrong answer for {sfen}: {answer.lines}")
                    times.append(1000 * answer.seconds)
                cache = "cached" if cached else "not cached"
                print(f"{kind}, {cache}: median {median(times):.1f} ms, 95% within {quantiles(times, n=20)[-1]:.1f} ms")
        print(f"peak memory {peak_megabytes(engine):.1f} MB, and {without:.1f} MB before the book")


def main() -> None:
    parser = argparse.ArgumentParser(description=f"{__doc__} For Linux.")
    parser.add_argument("--megabytes", type=int, default=1024)
    parser.add_argument("--lookups", type=int, default=200, help="of each kind")
    parser.add_argument("--folder", help="where the book is written, and deleted again; it should be on a real disk")
    arguments = parser.parse_args()
    rng = random.Random(1)
    camps = black_camps(math.isqrt((arguments.megabytes << 20) // BYTES_A_POSITION), rng)
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        path = Path(folder, "book.db").absolute()
        write_book(path, camps)
        print(f"{len(camps) ** 2:,} positions in {path.stat().st_size / 2**20:,.0f} MB")
        measure(path, camps, arguments.lookups, rng)


if __name__ == "__main__":
    main()
