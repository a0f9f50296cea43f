"""What the engine decides by the rules, whichever searcher plays."""

import pytest
from support import errors, legal_moves

CHECKS_B = "sfen 8k/9/9/9/9/9/9/9/K7R w - 1 moves " + " ".join(("1a2a 1i2i 2a1a 2i1i " * 3).split()[:11])
CHECKS_A = "sfen 8k/9/9/9/9/9/9/9/K6R1 b - 1 moves " + " ".join(("2i1i 1a2a 1i2i 2a1a " * 3).split()[:10])
ENTERED = "sfen RB2K2BR/GGSS1SS2/9/9/9/9/9/9/4k4 b 2P2g4n4l16p 1"
SHUFFLE = "5i5h 5a5b 5h5i 5b5a "


@pytest.mark.parametrize(("position", "check"), [(CHECKS_B, "2i1i"), (CHECKS_A, "1i2i")], ids=["own move", "reply"])
def test_avoids_the_check_that_loses(gui, position, check):
    gui.configure({"Searcher": "random"})
    assert {gui.go(position, f"depth 1 searchmoves {check} 9i9h").move for _ in range(12)} == {"9i9h"}
    assert gui.go(position, f"depth 1 searchmoves {check}").move == check


def test_declares_a_won_position(gui):
    assert gui.go(ENTERED, "byoyomi 100").move == "win"


@pytest.mark.parametrize(
    ("position", "rule"),
    [
        ("sfen RB2K2BR/GGSS1SS2/9/9/9/9/9/9/4k4 b P2g4n4l17p 1", "CSARule27"),
        ("sfen RB2K2BR/GGSS1S3/9/9/9/9/9/9/4k4 b S2P2g4n4l16p 1", "CSARule27"),
        (ENTERED, "CSARule24"),
        (ENTERED, "NoEnteringKing"),
        (ENTERED, "TryRule"),
    ],
)
def test_makes_no_false_declaration(gui, position, rule):
    gui.send(f"setoption name EnteringKingRule value {rule}")
    assert gui.go(position, "depth 2").move in legal_moves(position)


@pytest.mark.parametrize(
    ("position", "move"), [("sfen 9/4K4/9/9/k8/9/9/9/9 b G 1", "5b5a"), ("sfen 9/9/9/9/K8/9/9/3k5/9 w g 1", "6h5i")]
)
def test_plays_the_winning_try(gui, position, move):
    gui.configure({"Searcher": "random", "EnteringKingRule": "TryRule"})
    assert gui.go(position, "depth 1").move == move


def test_solves_a_problem_with_one_king_and_no_move_number(gui):
    answer = gui.go("sfen 4k4/9/4P4/9/9/9/9/9/9 b G2r2b3g4s4n4l17p", "byoyomi 1000")
    assert (answer.move, answer.last("mate")) == ("G*5b", 1)


def test_resigns_with_no_move_though_not_in_check(gui):
    assert gui.go("sfen 8k/9/8G/9/9/9/9/9/K6R1 w - 1", "depth 1").move == "resign"


@pytest.mark.parametrize("cycles", [3, 2500], ids=["fourfold", "longest game"])
@pytest.mark.parametrize("searcher", ["alphabeta", "minimax", "random"])
def test_plays_on_in_a_drawn_game(gui, cycles, searcher):
    gui.configure({"MaxMovesToDraw": 5, "Searcher": searcher})
    answer = gui.go(f"startpos moves {SHUFFLE * cycles}", "depth 3")
    assert answer.move in legal_moves("startpos")
    assert not errors(answer.lines)


def test_resigns_at_the_resign_value(gui):
    bare_king = "sfen lnsgkgsnl/1r5b1/ppppppppp/9/9/9/9/9/4K4 b - 1"
    assert gui.go(bare_king, "depth 2").move != "resign"
    gui.send("setoption name ResignValue value 1000")
    assert gui.go(bare_king, "depth 2").move == "resign"
    assert gui.go("startpos", "depth 2").move != "resign"
