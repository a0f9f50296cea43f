"""The 15-puzzle, solved by TDS-IDA* on the runtime that solves helpmates. `--ranks N` spreads it over an MPI job."""

from __future__ import annotations

import argparse
from functools import cache

from engine.cluster.calls import Call, RankPool
from searchers.tds.ida import ida_star, new_ranks

Tiles = tuple[int, ...]
NEIGHBOURS = [[b for b in range(16) if abs(a // 4 - b // 4) + abs(a % 4 - b % 4) == 1] for a in range(16)]

# Ten of Korf's 100 instances (1985) by their numbers, with the published lengths. 0 is the blank.
KORF = {
    12: ("14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15", 45),
    79: ("0 1 9 7 11 13 5 3 14 12 4 2 8 6 10 15", 42),
    55: ("13 8 14 3 9 1 0 7 15 5 4 10 12 2 6 11", 41),
    42: ("4 5 7 2 9 14 12 13 0 3 6 11 8 1 15 10", 42),
    73: ("6 14 10 5 15 8 7 1 3 4 2 0 12 9 11 13", 49),
    94: ("5 7 11 8 0 14 9 13 10 12 3 15 6 1 4 2", 53),
    85: ("4 7 13 10 1 2 9 6 12 8 14 5 3 0 11 15", 44),
    48: ("8 11 4 6 7 3 10 9 2 12 15 13 0 1 5 14", 49),
    31: ("12 8 15 13 1 0 5 4 6 3 2 11 9 7 14 10", 50),
    19: ("7 11 8 3 14 0 6 15 1 4 13 9 5 12 2 10", 46),
}


class FifteenPuzzle:
    """A move is the place that the blank goes to. In the goal, each tile is in the place of its number."""

    def __init__(self, start: Tiles) -> None:
        self.start = start

    def moves(self, tiles: Tiles) -> list[int]:
        return NEIGHBOURS[tiles.index(0)]

    def after(self, tiles: Tiles, move: int) -> Tiles:
        moved = list(tiles)
        moved[tiles.index(0)], moved[move] = tiles[move], 0
        return tuple(moved)

    def estimate(self, tiles: Tiles) -> int:
        return sum([line_cost(tiles[4 * n : 4 * n + 4], n, 4) + line_cost(tiles[n::4], n, 1) for n in range(4)])


@cache
def line_cost(line: Tiles, number: int, stride: int) -> int:
    """For a row (stride 4) or a column: its tiles' distances from their own, and its linear conflicts."""
    at_home = [tile for tile in line if tile and tile // stride % 4 == number]
    in_order: list[int] = []
    for tile in at_home:
        in_order.append(1 + max((n for n, other in zip(in_order, at_home, strict=False) if other < tile), default=0))
    return sum(abs(tile // stride % 4 - number) for tile in line if tile) + 2 * (
        len(at_home) - max(in_order, default=0)
    )


def solve(call: Call, text: str) -> tuple[int, ...]:
    """On every rank."""
    communicator = call.communicator
    [rank] = new_ranks(FifteenPuzzle(tuple(map(int, text.split()))), [communicator.rank], communicator.ranks, 64 << 20)
    return ida_star(rank, communicator, call.should_stop).moves


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instances", type=int, nargs="*", default=[*KORF], help=f"of {', '.join(map(str, KORF))}")
    parser.add_argument("--ranks", type=int, default=1)
    flags = parser.parse_args()
    with RankPool(flags.ranks) as pool:
        for number in flags.instances:
            text, published = KORF[number]
            print(f"instance {number}: {len(pool.call(solve, text))} moves, and {published} published", flush=True)
