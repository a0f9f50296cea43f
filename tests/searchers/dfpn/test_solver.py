"""The solver against cshogi, on endgames of our own and on the shared problems."""

import threading

import cshogi
import pytest
from random_endgames import assert_mates, endgame, mates_within

from cython_ext import Move, Position
from searchers import Limits, Searcher, analyse
from searchers.dfpn import MateSolver
from searchers.dfpn._prover import LONGEST_MATE, Prover
from searchers.dfpn._table import ProofTable

MATE_IN_THREE = "3sks3/9/4+P4/9/9/8B/9/9/9 b S2rb4gs4n4l17p 1"


@pytest.fixture(scope="module")
def solver():
    return MateSolver(64)


@pytest.fixture(scope="module")
def problems(shared_data):
    lines = (shared_data / "tsume.tsv").read_text("utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return lambda kind: {name: (sfen, int(plies)) for each, name, sfen, plies, _ in rows if each == kind}


def test_it_never_contradicts_an_exhaustive_search(solver):
    verdicts = []
    for seed in range(400):
        sfen = endgame(seed)
        shortest = next((plies for plies in (1, 3, 5) if mates_within(cshogi.Board(sfen), plies)), None)
        found = solver.solve(Position(sfen), 20_000, shortest=True)
        verdicts.append(found.mate)
        assert len(found.line) == shortest if shortest else not 0 < len(found.line) <= 5, sfen
        if found.mate:
            assert_mates(sfen, found.line)
    assert min(verdicts.count(True), verdicts.count(False)) > 50


def test_the_defender_resists_longest(solver):
    checked = 0
    for seed in range(600):
        line = solver.solve(Position(sfen := endgame(seed)), 2000, shortest=True).line
        if len(line) == 5:
            board = cshogi.Board(sfen)
            for move in line[:2]:
                board.push_usi(str(move))
            assert not mates_within(board, 1), sfen
            checked += 1
    assert checked > 5


@pytest.mark.parametrize(
    ("sfen", "line"),
    [
        ("4k4/9/4P4/9/9/9/9/9/4K4 b G 1", "G*5b"),
        ("9/9/9/9/9/9/4p4/9/4K4 w g 1", "G*5h"),
        ("7lk/7pg/9/9/9/9/9/9/9 b N 1", ""),
        ("7nk/7bl/9/9/9/9/9/9/9 b N 1", "N*2c"),
        ("k8/9/9/9/9/9/9/9/8K b - 1", ""),
        ("9/9/9/9/9/9/9/9/8K b R 1", ""),
        ("4k4/9/4P4/9/9/9/9/9/K7r b G 1", ""),
        ("4k4/K3r4/5G3/5N3/9/9/9/9/9 b G 1", "4c5b"),
    ],
    ids=["two kings", "white", "captured", "smothered", "no check", "no king", "in check", "check answered by mate"],
)
def test_small_problems(solver, sfen, line):
    found = solver.solve(Position(sfen), 1000, shortest=True)
    assert (found.mate, " ".join(map(str, found.line))) == (bool(line), line)


def test_a_pawn_drop_may_not_mate(solver):
    assert solver.solve(Position("7nk/9/7G1/9/9/9/9/9/9 b P 1"), 1000).mate is False
    assert solver.solve(Position("7nk/9/7G1/9/9/9/9/9/9 b L 1"), 1000).mate is True


def test_a_budget_that_runs_out_decides_nothing(solver):
    assert solver.solve(Position("9/5k3/4PB3/3+N5/4s3s/3+R5/9/9/9 b N 1"), 100) == (None, (), 100)


def test_a_searcher_calls_it_within_its_own_limits(solver):
    class Mater(Searcher):
        name = "mater"

        def think(self, main):
            found = solver.solve(main.root_pos, 10**9, thread=main)
            return found.line[0] if found.mate else main.root_moves[0]

    assert str(analyse(Position(MATE_IN_THREE), Limits(), Mater).move) == "1f5b+"
    assert analyse(Position("9/5k3/4PB3/3+N5/4s3s/3+R5/9/9/9 b N 1"), Limits(nodes=50), Mater).nodes == 50


def test_it_works_two_thousand_plies_down_on_a_small_stack():
    prover, found = Prover(ProofTable(1 << 20)), []
    with prover.set_up(Position("8k/9/9/9/9/9/9/9/7R1 b 3G 1"), None, None):
        for move in ["2i1i", "1a2a", "1i2i", "2a1a"] * 505:
            prover.push(Move(move))
        usual = threading.stack_size(256 << 10)
        thread = threading.Thread(target=lambda: found.append(prover.prove(LONGEST_MATE - 2020)))
        thread.start()
        threading.stack_size(usual)
        thread.join()
        with pytest.raises(ValueError, match="up to 2047"):
            prover.prove(LONGEST_MATE - 2018)
    assert found[0] is not None


def test_the_game_problems_have_their_stated_lengths(solver, problems):
    assert len(problems("game")) == 500
    for name, (sfen, plies) in problems("game").items():
        assert_mates(sfen, solver.solve(Position(sfen), 2_000_000).line)
        line = solver.solve(Position(sfen), 2_000_000, shortest=True).line
        assert_mates(sfen, line)
        # That one has a discovered check which mates two plies sooner than the file says.
        if name == "mate5-0802":
            assert len(line) == 3 and mates_within(cshogi.Board(sfen), 3)
        else:
            assert len(line) == plies, name


@pytest.mark.parametrize(("kind", "count"), [("nomate", 50), ("flawed", 2)])
def test_those_without_a_mate_are_disproved(solver, problems, kind, count):
    assert [solver.solve(Position(sfen), 3_000_000).mate for sfen, _ in problems(kind).values()] == [False] * count


def test_no_classic_problem_is_disproved_and_the_lines_replay(solver, problems):
    """Two of them mate only if a piece declines to promote, so as not to make a pawn drop mate."""
    solved = 0
    for sfen, _ in (problems("zuko") | problems("muso")).values():
        found = solver.solve(Position(sfen), 40_000)
        assert found.mate is not False, sfen
        if found.mate:
            assert_mates(sfen, found.line)
            solved += 1
    assert solved > 30
