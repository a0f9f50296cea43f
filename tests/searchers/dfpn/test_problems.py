"""A composer's conventions, cooks and hisshi, against brute force over cshogi's moves."""

import contextlib
from collections import Counter

import cshogi
import pytest
from brute_force import MATE, BruteForce, TooLarge, composers_length, distant_checks, is_mated, small_problem

from cython_ext import Move, Position
from searchers.dfpn import MateSolver
from searchers.dfpn.problems import ProblemSolver

ENOUGH = 600
MATE_IN_THREE = "3sks3/9/4+P4/9/9/8B/9/9/9 b S2rb4gs4n4l17p 1"


@pytest.fixture(scope="module")
def solver():
    return ProblemSolver(16)


@pytest.fixture
def times(request):
    return request.config.getoption("--fuzz")


def moves(text):
    return tuple(map(Move, text.split()))


def board_after(sfen, line):
    board = cshogi.Board(sfen)
    for move in line:
        assert str(move) in map(cshogi.move_to_usi, board.legal_moves)
        board.push_usi(str(move))
    return board


def test_lengths_without_futile_interpositions_agree_with_brute_force(solver, times):
    seen, plain = Counter(), MateSolver()
    for sfen in map(distant_checks, range(1000 * times)):
        strict = len(plain.solve(Position(sfen), 3000, shortest=True).line)
        if 0 < strict <= 9:
            line, is_shortest = solver.composers_line(Position(sfen), strict, ENOUGH)
            expected = composers_length(sfen, 3)
            assert is_mated(board_after(sfen, line), 0), sfen
            assert len(line) <= strict, sfen
            if is_shortest:
                assert len(line) == expected if expected else len(line) > 3, sfen
                assert solver.judge(Position(sfen), line, ENOUGH) == (True, ""), sfen
            seen[is_shortest, len(line) < strict] += 1
    assert seen[True, False] > 50 and seen[True, True] > 3 and seen[False, False] + seen[False, True] < 5 * times


def test_interpositions_that_are_just_taken_do_not_count(solver):
    position = Position("8k/7pp/9/9/9/9/9/9/R8 b 3p 1")
    assert len(MateSolver().solve(position, 10**6, shortest=True).line) > 1
    assert solver.composers_line(position, 21, ENOUGH) == (moves("9i9a+"), True)


def test_of_equal_defences_it_shows_one_that_leaves_no_piece_in_hand(solver):
    seen, plain = 0, MateSolver()
    for sfen in map(small_problem, range(1500)):
        if len(line := plain.solve(Position(sfen), 300, shortest=True).line) == 3:
            shown = solver.composers_line(Position(sfen), 3, ENOUGH)[0]
            if len(shown) == 3 and not any(board_after(sfen, line).pieces_in_hand[0]):
                assert not any(board_after(sfen, shown).pieces_in_hand[0]), sfen
            seen += any(board_after(sfen, line).pieces_in_hand[0]) > any(board_after(sfen, shown).pieces_in_hand[0])
    assert seen > 3


@pytest.mark.parametrize(
    ("solution", "fault"),
    [
        ("1f5b+ 4a5b S*4b", ""),
        ("1f5b+ 6a5b S*6b", ""),
        ("1f5b+", "its last move is not mate"),
        ("1f5b+ 4a5b", "it ends with the defender's move"),
        ("1f2e", "move 1 is no check"),
    ],
)
def test_a_recorded_solution_is_judged(solver, solution, fault):
    assert solver.judge(Position(MATE_IN_THREE), moves(solution), ENOUGH) == (not fault, fault)


def test_a_longer_variation_is_allowed_only_if_it_leaves_a_piece_in_hand(solver):
    seen, plain = Counter(), MateSolver()
    for sfen in map(small_problem, range(1500)):
        position = Position(sfen)
        if len(line := plain.solve(position, 300, shortest=True).line) == 5:
            position.push(line[0])
            for defence in position.legal_moves():
                position.push(defence)
                if mate := position.mate_in_one():
                    holds, remark = solver.judge(Position(sfen), (line[0], defence, mate), ENOUGH)
                    assert ("two plies longer" if holds else "resist longer") in remark, sfen
                    assert not holds or any(board_after(sfen, line).pieces_in_hand[0]), sfen
                    seen[holds] += 1
                position.pop()
    assert seen[False] and seen[True]


def test_cooks_agree_with_brute_force(solver, times):
    seen, plain = Counter(), MateSolver()
    for sfen in map(small_problem, range(800 * times)):
        line = plain.solve(Position(sfen), 3000, shortest=True).line
        with contextlib.suppress(TooLarge):
            brute, expected = BruteForce(sfen, 1500), []
            for ply in range(1, len(line) - 1, 2):
                others = sorted({*map(cshogi.move_to_usi, board_after(sfen, line[: ply - 1]).legal_moves)})
                others.remove(str(line[ply - 1]))
                expected += [(ply, Move(move)) for move in others if brute.wins_after([*line[: ply - 1], move])]
            if len(line) > 1:
                assert solver.cooks(Position(sfen), line, ENOUGH) == (expected, True), sfen
                seen[bool(expected)] += 1
    assert min(seen[True], seen[False]) > 10 * times


@pytest.mark.parametrize(("with_king", "most", "count"), [(False, 1, 100), (True, 1, 50), (False, 2, 30)])
def test_hisshi_agrees_with_brute_force(solver, times, with_king, most, count):
    seen = Counter()
    for seed in range(count * times):
        sfen = small_problem(seed, with_king=with_king)
        with contextlib.suppress(TooLarge):
            brute = BruteForce(sfen, 2000)
            fewest = next((threats for threats in range(MATE, most + 1) if brute.wins(threats)), None)
            found = solver.hisshi(Position(sfen), ENOUGH, most)
            assert (found.wins, found.is_whole) == (fewest is not None, True), sfen
            if found.line:
                assert found.threats == fewest and brute.wins_after(found.line[:1], fewest), sfen
                assert not board_after(sfen, found.line).is_check() and brute.wins_after(found.line, 1), sfen
            else:
                assert fewest in (None, MATE), sfen
            seen[fewest] += 1
    assert min(seen[None], seen[MATE], seen[most]) >= max(1, count * times // 40 // most**2)


def test_the_shared_hisshi_problems_and_nagais_example(solver, shared_data):
    rows = [line.split("\t") for line in (shared_data / "problems/hisshi.tsv").read_text("utf-8").splitlines()[1:]]
    for sfen, line in [*rows, ("7nl/7k1/6p2/7Pp/9/9/9/9/9 b GS2r2b3g3s3n3l15p 1", "S*2c 2b1c 2c3d+")]:
        assert solver.hisshi(Position(sfen), ENOUGH) == (True, moves(line), 1, True)


def test_the_defenders_own_mate_counts(solver):
    threat = "6l2/8k/5p3/4+R3G/9/9/{} b Gr2b2g4s4n3l16p 1"
    assert solver.hisshi(Position(threat.format("9/9/9")), ENOUGH, 1).wins
    assert solver.hisshi(Position(threat.format("p8/9/K8")), ENOUGH, 1).wins is False


def test_a_perpetual_check_is_no_defence(solver):
    """The dragon can check for ever, and do nothing else."""
    found = solver.hisshi(Position("8k/9/5S1+P1/9/2ppppppp/9/PPPPPPPPP/3+r5/K8 b - 1"), ENOUGH, 1)
    assert (found.wins, len(found.line)) == (True, 1)


def test_no_win_is_proven_without_a_limit_on_the_threats(solver):
    assert solver.hisshi(Position("4k4/9/9/4G4/9/9/9/9/9 b G 1"), ENOUGH).wins
    assert solver.hisshi(Position(), ENOUGH) == (False, (), 0, True)


def test_no_time_decides_nothing(solver):
    assert solver.hisshi(Position(MATE_IN_THREE), 0).wins is None
    assert solver.judge(Position(MATE_IN_THREE), moves("1f5b+"), 0) is None
    assert solver.cooks(Position(MATE_IN_THREE), moves("1f5b+ 4a5b S*4b"), 0) == ([], False)
