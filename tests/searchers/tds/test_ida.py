"""TDS-IDA*: helpmates against brute force, and the 15-puzzle."""

import runpy
import subprocess
import sys
from collections import Counter
from os import environ

import cshogi
import pytest
from brute_force import small_problem
from random_endgames import assert_mates
from shuffled_ranks import ShuffledRanks
from support import needs_mpi

from cython_ext import Position
from engine.cluster.calls import RankPool
from engine.system.paths import CHECKOUT
from searchers.tds.ida import deepen, new_ranks

EXAMPLE = runpy.run_path(str(CHECKOUT / "examples" / "fifteen_puzzle.py"))


def solve(puzzle, ranks, seed=0, table=1 << 18):
    cluster = ShuffledRanks([new_ranks(puzzle, [number], ranks, table)[0] for number in range(ranks)], seed)
    return deepen(cluster.root, cluster.finish_round)


def breadth_first(sfen, most_positions):
    """The shortest helpmate's length; 0 if there is none, and None if there are too many positions."""
    layer, seen, plies = [cshogi.Board(sfen)], set(), 0
    while layer and len(seen) < most_positions:
        boards, layer, plies = layer, [], plies + 1
        for board in boards:
            for move in board.legal_moves:
                board.push(move)
                if (plies % 2 == 0 or board.is_check()) and board.zobrist_hash() not in seen:
                    if plies % 2 and not [*board.legal_moves]:
                        return plies
                    seen.add(board.zobrist_hash())
                    layer.append(cshogi.Board(board.sfen()))
                board.pop()
    return None if layer else 0


def test_helpmates_agree_with_brute_force_under_any_order_of_messages(request):
    lengths = Counter()
    for seed in range(250 * request.config.getoption("fuzz")):
        if (expected := breadth_first(sfen := small_problem(seed), 500)) is not None:
            status, moves = solve(Position(sfen), (1, 2, 4, 11)[seed % 4], seed)
            assert (status, len(moves)) == ("solved" if expected else "none", expected), sfen
            if expected:
                assert_mates(sfen, moves)
            lengths[expected] += 1
    assert min(lengths[plies] for plies in (0, 1, 3, 5)) > 5


def test_a_table_that_is_too_small_costs_only_time():
    position = Position("4k4/9/9/9/9/9/9/9/9 b RG 1")
    assert len(solve(position, 3, table=1).moves) == len(solve(position, 1).moves) == 3


def test_the_fifteen_puzzle_has_its_published_lengths(request):
    for number in EXAMPLE["KORF"] if request.config.getoption("exhaustive") else (12, 79):
        text, length = EXAMPLE["KORF"][number]
        puzzle = EXAMPLE["FifteenPuzzle"](tiles := tuple(map(int, text.split())))
        for move in (moves := RankPool(1).call(EXAMPLE["solve"], text)):
            assert move in puzzle.moves(tiles)
            tiles = puzzle.after(tiles, move)
        assert (len(moves), tiles) == (length, tuple(range(16)))


def test_what_a_puzzle_raises_is_raised():
    puzzle = EXAMPLE["FifteenPuzzle"]((1, 2, 0, *range(3, 16)))
    puzzle.after = lambda state, move: 1 / 0
    with pytest.raises(ZeroDivisionError):
        solve(puzzle, 1)


@needs_mpi
def test_the_example_runs_on_real_ranks():
    command = [sys.executable, CHECKOUT / "examples" / "fifteen_puzzle.py", "12", "--ranks", "2"]
    said = subprocess.check_output(command, env={**environ, "PYTHONPATH": str(CHECKOUT)}, text=True)
    assert said == "instance 12: 45 moves, and 45 published\n"
