import pytest
from random_games import varied_positions

from cython_ext import Move, Position
from cython_ext.japanese import spoken_name


@pytest.mark.parametrize(
    ("sfen", "names"),
    [
        (Position().sfen(), {"4i5h": "５八金右", "6i5h": "５八金左", "7g7f": "７六歩"}),
        (Position().sfen().replace(" b ", " w "), {"6a5b": "５二金右", "4a5b": "５二金左"}),
        (
            "9/9/9/9/9/9/9/G8/GGG6 b - 1",
            {"9i8h": "８八金左上", "8i8h": "８八金直", "7i8h": "８八金右", "9h8h": "８八金寄"},
        ),
        (
            "9/9/9/9/9/9/5S1S1/9/5SS2 b - 1",
            {"4i3h": "３八銀左上", "4g3h": "３八銀左引", "3i3h": "３八銀直", "2g3h": "３八銀右"},
        ),
        ("9/9/9/9/9/9/9/9/7+R+R b - 1", {"2i2h": "２八龍左", "1i2h": "２八龍右"}),
        ("9/9/9/9/3N1N3/9/9/9/9 b S 1", {"4e5c": "５三桂右不成", "6e5c+": "５三桂左成", "S*5c": "５三銀打"}),
    ],
)
def test_the_words_that_tell_two_pieces_apart(sfen, names):
    assert {move: spoken_name(Position(sfen), Move(move)) for move in names} == names


def test_no_two_moves_have_one_name():
    for position in varied_positions(4, 120):
        moves = [move for move in position.legal_moves() if not move.drop]
        assert len({spoken_name(position, move) for move in moves}) == len(moves), position.sfen()
