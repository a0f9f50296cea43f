from collections import Counter

import pytest
from random_games import START, play

from cython_ext import Position
from engine.book.choice import choose
from engine.book.in_memory import InMemoryBook
from engine.core.options import Options

SETTINGS = {**Options().values, "Seed": 1}


def lines(moves, sfen=START, book_sfen=START, **settings):
    book = InMemoryBook(f"sfen {book_sfen}\n{moves}".encode().splitlines(), pytest.fail)
    return choose(book, sfen, Position(sfen).legal_moves(), {**SETTINGS, **settings})


def pvs(*arguments, **settings):
    return [" ".join(map(str, line.pv)) for line in lines(*arguments, **settings)]


def drawn(moves, **settings):
    return Counter(pvs(moves, Seed=seed, **settings)[0] for seed in range(1, 201))


def test_moves_within_the_margin_are_drawn_by_count():
    times = drawn("7g7f none 50 1 10\n2g2f none 20 1 30\n1g1f none 19 1 1000")
    assert set(times) == {"7g7f", "2g2f"}
    assert 130 < times["2g2f"] < 170


def test_no_margin_plays_the_best_score_and_then_the_highest_count():
    assert set(drawn("1g1f none 49 1 99\n2g2f none 50 1 1\n7g7f none 50 1 2", BookEvalDiff=0)) == {"7g7f"}


def test_a_count_of_zero_rules_a_move_out_unless_all_have_it():
    assert set(drawn("7g7f none 20 1 0\n2g2f none 0 1 1")) == {"2g2f"}
    assert set(drawn("7g7f none 9 1 0\n2g2f none 0 1 0")) == {"7g7f", "2g2f"}


def test_a_move_listed_twice_has_the_deeper_score():
    (line,) = lines("7g7f none 90 5 1\n7g7f none -10 20 1\n7g7f none 70 6 1", MultiPV=3)
    assert (line.score, line.depth) == (-10, 20)


def test_an_illegal_move_is_passed_over_and_sets_no_margin():
    assert pvs("7g7e none 900 1 99\nP*5e\nresign\n2g2f none -50 1 1") == ["2g2f"]
    assert pvs("7g7e none 900 1 99") == []


@pytest.mark.parametrize("reply", ["none", "resign", "win", "3c3e", "2g2f"])
def test_only_a_legal_reply_is_pondered_on(reply):
    assert pvs(f"7g7f {reply}") == ["7g7f"]


def test_multipv_shows_the_other_moves_by_score():
    assert pvs("1g1f none -90\n2g2f none 0\n7g7f 3c3d 50\n9g9f none -99", MultiPV=3) == ["7g7f 3c3d", "2g2f", "1g1f"]


def test_no_score_is_shown_as_a_mate():
    assert lines("7g7f none 99999 1 1")[0].mate is None


@pytest.mark.parametrize(("entry", "turned"), [("B*4e 2b3b", "B*6e 8h7h"), ("3d3c+ P*5e", "7f7g+ P*5e")])
def test_a_position_is_found_with_the_board_turned(entry, turned):
    ours = "4k4/7+r1/9/6P2/9/9/9/+p+P7/3K5 b B2Sp 1"
    theirs = "5k3/7+p+P/9/9/9/2p6/9/1+R7/4K4 w Pb2s 8"
    (line,) = lines(f"{entry} 70", theirs, ours)
    assert (" ".join(map(str, line.pv)), line.score) == (turned, 70)
    assert lines(entry, theirs, ours, FlippedBook=False) == []


def test_the_position_itself_comes_before_the_turned_one():
    white_first = play(START, "pass").sfen()
    assert pvs("7g7f", white_first) == ["3c3d"]
    assert pvs(f"7g7f none 99\nsfen {white_first}\n8c8d", white_first) == ["8c8d"]


@pytest.mark.parametrize("margin", [0, 30])
def test_scores_come_before_counts(margin):
    assert set(drawn("2g2f none 60 40 0\n5i4h none -900 20 1", BookEvalDiff=margin)) == {"2g2f"}


def test_a_lost_line_is_left():
    assert lines("5i4h none -2000 20 1") == []
    assert set(drawn("2g2f none -400 40 1\n5i4h none -900 20 99", BookEvalDiff=9999)) == {"2g2f"}


def test_book_moves_is_the_last_move_number_in_the_book():
    at = {number: START.replace(" - 1", f" - {number}") for number in (16, 17, 20_000)}
    assert pvs("7g7f", at[16], BookMoves=16) == pvs("7g7f", at[20_000]) == ["7g7f"]
    assert pvs("7g7f", at[17], BookMoves=16) == pvs("7g7f", BookMoves=0) == []


def test_each_side_has_its_own_least_score():
    white = START.replace(" b ", " w ")
    assert set(drawn("7g7f none 5\n2g2f none -5", BookEvalBlackLimit=0)) == {"7g7f"}
    assert pvs("7g7f none -5", BookEvalBlackLimit=0) == []
    assert pvs("3c3d none -5", white, white, BookEvalBlackLimit=0) == ["3c3d"]
    assert pvs("3c3d none -5", white, white, BookEvalWhiteLimit=-4) == []


def test_the_depth_limit_is_for_the_best_move():
    assert pvs("7g7f none 50 15\n2g2f none 49 30", BookDepthLimit=16) == []
    assert set(drawn("7g7f none 50 16\n2g2f none 49 1", BookDepthLimit=16)) == {"7g7f", "2g2f"}
