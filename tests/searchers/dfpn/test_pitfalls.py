"""Each position here goes wrong, or takes several times its nodes, when one part of the solver is taken out."""

import pytest
from random_endgames import assert_mates

from cython_ext import Position
from searchers.dfpn import MateSolver
from searchers.dfpn._line import mating_lines
from searchers.dfpn._prover import Prover
from searchers.dfpn._table import ProofTable

LONG_MATE = "9/5k3/4PB3/3+N5/4s3s/3+R5/9/9/9 b N 1"


def assert_solved(sfen, nodes):
    assert_mates(sfen, MateSolver().solve(Position(sfen), nodes).line)


def test_a_failure_by_repetition_does_not_hold_on_another_path():
    assert_solved(LONG_MATE, 100_000)


def test_endless_checks_are_no_mate():
    assert MateSolver().solve(Position("8k/9/9/9/9/9/9/9/R8 b - 1"), 100_000).mate is False


def test_a_cycle_does_not_keep_the_search_going_to_and_fro():
    assert_solved("7k1/4Rg3/9/4n2n1/4g3n/8+S/9/9/9 b 2SL 1", 3000)


def test_lines_that_merge_are_counted_once():
    assert_solved("5k1gG/5r3/7+P1/9/3L1+R1N1/9/9/9/9 b S2N2b2g3sn2l3p 1", 700)


def test_a_mate_needs_the_pieces_that_the_defender_could_otherwise_interpose():
    assert MateSolver().solve(Position("4n1k2/3l5/4+P1l2/8L/7G1/6N2/9/9/9 b GLsp 1"), 100_000).mate is False


def test_a_failure_holds_only_without_the_pieces_that_could_have_checked():
    assert_solved("8b/7k1/4G4/9/9/3ps1G2/9/9/9 b G2Lrb 1", 100_000)


def test_useless_interpositions_wait_their_turn():
    assert_solved("5k3/5+n3/6R2/8+R/3S1+s+S1s/9/9/9/9 b 2G2L2b2g3n2l4p 1", 300)


@pytest.mark.parametrize("sfen", [LONG_MATE, "9/3B2k2/9/5p3/6N2/3R5/9/9/9 b 2Grb2g4s2n4l3p 1"])
def test_a_full_table_gives_up_what_was_cheapest(sfen):
    table = ProofTable(37_000)  # a thousand entries
    prover = Prover(table)
    with prover.set_up(Position(sfen), 2_000_000, None):
        assert_mates(sfen, next(mating_lines(prover, seconds_to_shorten=0))[0])
    assert prover.nodes > 2 * 1000
    assert table.hashfull() > 600
