"""What Python pays: one alpha-beta on our board and on cshogi's, dlshogi's planes, and `puct` with a free network."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import cshogi
import numpy as np
from cshogi import dlshogi

from cython_ext import write_planes
from engine.records.positions import parse_position
from engine.tools.bench.positions import SEARCH
from searchers.tree import PRESETS, grow

BATCH = 256
# Both boards number their pieces alike.
OWN = [0, 100, 300, 400, 500, 800, 1000, 600, 0, 600, 600, 600, 600, 1100, 1300, 0]
VALUES = OWN + [-value for value in OWN]


def alphabeta(board: Any, moves_of: Callable[[Any], Any], depth: int, alpha: int, beta: int) -> int:
    if not depth:
        material = sum(map(VALUES.__getitem__, board.pieces))
        return -material if board.turn else material
    for move in moves_of(board):
        board.push(move)
        alpha = max(alpha, -alphabeta(board, moves_of, depth - 1, -beta, -alpha))
        board.pop()
        if alpha >= beta:
            break
    return alpha


def leaves_a_second(boards: list[Any], moves_of: Callable[[Any], Any]) -> float:
    """The two generate their moves in different orders, so their trees differ in size."""
    leaves = 0

    class Counting:
        def __init__(self, board: Any) -> None:
            self.board, self.push, self.pop = board, board.push, board.pop

        turn = property(lambda self: self.board.turn)

        @property
        def pieces(self) -> Any:
            nonlocal leaves
            leaves += 1
            return self.board.pieces

    for board in boards:
        alphabeta(Counting(board), lambda counting: moves_of(counting.board), 3, -99_999, 99_999)
    return leaves / least_seconds(lambda: [alphabeta(board, moves_of, 3, -99_999, 99_999) for board in boards], 3)


def least_seconds(work: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def main() -> None:
    positions = [parse_position(text) for text in SEARCH]
    boards = [cshogi.Board(position.sfen()) for position in positions]
    ours = leaves_a_second(positions, lambda position: position.legal_moves())
    theirs = leaves_a_second(boards, lambda board: board.legal_moves)
    print(f"alpha-beta: {ours:,.0f} leaves/s, and {theirs:,.0f} on cshogi's board: {ours / theirs:.2f} times")

    planes = np.empty((BATCH, 62, 9, 9), np.float32), np.empty((BATCH, 57, 9, 9), np.float32)
    batch, rows = (positions * BATCH)[:BATCH], [*zip(boards * BATCH, *planes, strict=False)]
    ours = least_seconds(lambda: write_planes(batch, *planes), 200)
    theirs = least_seconds(lambda: [dlshogi.make_input_features(*row) for row in rows], 200)
    print(f"planes of {BATCH}: {1e6 * ours:.0f} us, and cshogi's {1e6 * theirs:.0f}: {theirs / ours:.2f} times as fast")

    rng, leaves = np.random.default_rng(0), 50_000
    policy, value = rng.normal(0, 2, (BATCH, 2187)).astype(np.float32), rng.uniform(0.4, 0.6, BATCH).astype(np.float32)
    mix = replace(PRESETS["puct"], network=lambda first, _: (policy[: len(first)], value[: len(first)]), batch=BATCH)
    began = time.perf_counter()
    made = sum(grow(position, mix, simulations=leaves, megabytes=512, branches=0).nodes for position in positions)
    print(f"puct: {made / (time.perf_counter() - began):,.0f} leaves/s")


if __name__ == "__main__":
    main()
