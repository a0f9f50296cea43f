from random_endgames import assert_mates

from cython_ext import Position, Rules
from searchers import Limits, analyse

PROBLEM = "9/3B2k2/9/5p3/6N2/3R5/9/9/9 b 2Grb2g4s2n4l3p 1"
LIMITS = Limits(nodes=160_000)


def test_hybrid_plays_the_mate_that_the_solver_finds():
    found = analyse(Position(PROBLEM), LIMITS, "hybrid")
    assert found.lines[0].mate == len(found.lines[0].pv)
    assert found.nodes <= LIMITS.nodes / 16
    assert_mates(PROBLEM, found.lines[0].pv)


def test_a_mate_past_the_move_limit_is_not_claimed():
    found = analyse(Position(PROBLEM, Rules(max_moves=6)), LIMITS, "hybrid")
    assert found.lines[0].mate is None


def test_the_tree_searches_when_more_lines_are_wanted():
    position, limits = Position(PROBLEM), LIMITS._replace(multipv=2)
    found = analyse(position, limits, "hybrid")
    assert len(found.lines) == 2
    assert found.lines[0].mate > 0
    assert found.lines[0].pv[0] != found.lines[1].pv[0]


def test_the_tree_searches_a_position_that_has_come_round_again(gui):
    gui.configure({"Searcher": "hybrid"})
    first, again = (gui.go(f"sfen {PROBLEM[:-1]}{number}", "nodes 160000") for number in (1, 5))
    by_solver = analyse(Position(PROBLEM), LIMITS, "hybrid").nodes
    assert first.last("nodes") == by_solver <= LIMITS.nodes / 16 < again.last("nodes")


def test_seldepth_covers_the_line_that_a_leaf_has_searched():
    line = analyse(Position(), Limits(nodes=20_000), "hybrid").lines[0]
    assert line.seldepth >= len(line.pv) > 4
