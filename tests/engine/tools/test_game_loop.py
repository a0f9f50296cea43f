import pytest
from support import MATE_IN_ONE

from cython_ext import Position, Rules
from engine.records.game import Ply, Result, Termination
from engine.records.positions import read_position
from engine.tools.game_loop import ForfeitError, adjudicate_by_score, play_game


def playing(*moves):
    remaining = iter(moves)
    return lambda position: Ply(next(remaining))


def never(position, plies):
    return None


def test_the_rules_end_a_game_and_the_opening_is_left_as_it_was():
    opening = read_position(MATE_IN_ONE, Rules())
    assert play_game(opening, playing("G*5b"), playing(), never) == (MATE_IN_ONE, [Ply("G*5b")], Result(1, "checkmate"))
    assert not opening.moves


def test_a_resignation_is_no_ply():
    game = play_game(Position(), playing("7g7f", "resign"), playing("3c3d"), never)
    assert game == ("startpos", [Ply("7g7f"), Ply("3c3d")], Result(0, "resignation"))


def test_a_forfeit_loses_for_the_side_to_move():
    def crash(position):
        raise ForfeitError(Termination.CRASH, "it has exited")

    result = play_game(Position(), playing("7g7f"), crash, never).result
    assert (result, result.is_forfeit) == (Result(1, "crash", "it has exited"), True)


def test_adjudication_comes_before_a_move():
    draw = Result(0.5, "adjudication")
    game = play_game(Position(), playing("7g7f"), playing(), lambda position, plies: draw if plies else None)
    assert (game.plies, game.result) == ([Ply("7g7f")], draw)


@pytest.mark.parametrize(
    ("scores", "is_lost"),
    [([0, -500, 500], True), ([-499, 500], False), ([500, 500], False), ([None, 500], False), ([500], False)],
)
def test_adjudication_by_score_needs_both_sides(scores, is_lost):
    result = adjudicate_by_score(Position(), [Ply("", 0, score) for score in scores], 500, 2)
    assert result == (Result(0, "adjudication") if is_lost else None)
