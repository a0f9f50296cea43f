import copy
import pickle
import random

import pytest
import shogi
from hypothesis import given, settings
from hypothesis import strategies as st
from random_games import MATSURI, START, play, texts, varied_positions, wander

from cython_ext import Color, IllegalMoveError, Move, NotationError, Position, Rules


def test_keys_agree_after_a_rebuild_and_after_unmake():
    for seed in range(10):
        trail = []
        for position in wander(seed, 200, MATSURI if seed % 2 else START):
            assert position.key == Position(position.sfen()).key
            trail.append((position.key, position.sfen()))
        del trail[len(position.moves) :]
        while trail:
            position.pop()
            assert (position.key, position.sfen()) == trail.pop()


def test_different_positions_have_different_keys():
    keys = {position.sfen().rsplit(" ", 1)[0]: position.key for position in varied_positions(20)}
    assert len(set(keys.values())) == len(keys)


def test_a_move_shows_its_parts():
    move, drop, skip = Move("8h2b+"), Move("P*5e"), Move("0000")
    assert (str(move), move.from_square, move.to_square, move.promotes, move.drop) == ("8h2b+", "8h", "2b", True, None)
    assert (str(drop), drop.from_square, drop.to_square, drop.promotes, drop.drop) == ("P*5e", None, "5e", False, "P")
    assert (str(skip), skip.from_square, skip.to_square) == ("pass", None, None)
    assert len({move, Move("8h2b+"), Move("8h2b")}) == 2


def test_a_position_shows_its_parts():
    position = play(START, "7g7f 3c3d 8h2b+")
    assert (position.turn, position.move_number) == (Color.WHITE, 4)
    assert (position.piece_at("2b"), position.piece_at("5a"), position.piece_at("8h")) == ("+B", "k", None)
    assert (position.hand(Color.BLACK), position.hand(Color.WHITE)) == ({"B": 1}, {})
    assert "|  .  r  .  .  .  .  . +B  . | b" in str(position)


@pytest.mark.parametrize("word", ["pass", "0000", "null"])
def test_a_pass_gives_up_the_turn(word):
    position = play(START, f"7g7f {word}")
    assert (position.turn, position.piece_at("7f")) == (Color.BLACK, "P")
    assert position.is_legal("2g2f")
    assert position.pop() == Move("pass")
    assert position.turn == Color.WHITE


@pytest.mark.parametrize(
    "duplicate", [Position.copy, copy.copy, copy.deepcopy, lambda p: pickle.loads(pickle.dumps(p))]
)
def test_a_copy_has_the_history_and_is_independent(duplicate):
    position = play(START, "7g7f 3c3d", rules=Rules(max_moves=9))
    twin = duplicate(position)
    assert (twin.pop(), twin.rules) == (Move("3c3d"), position.rules)
    assert len(position.moves) == 2


def test_python_shogi_both_ways():
    *_, position = wander(3, 60)
    position.push("pass")
    board = position.to_python_shogi()
    assert isinstance(board, shogi.Board)
    assert board.sfen() == position.sfen()
    assert Position.from_python_shogi(board).moves == position.moves


@pytest.mark.parametrize(
    ("sfen", "cause"),
    [
        ("", "0 fields"),
        ("9/9/9 b - 1", "9 ranks"),
        ("9/9/9/9/9/9/9/9/8 b - 1", "8 squares"),
        ("9/9/9/9/9/9/9/9/9P b - 1", "10 squares"),
        ("9/9/9/9/9/9/9/9/8X b - 1", "'X'"),
        ("9/9/9/9/9/9/9/9/8+G b - 1", r"'\+G'"),
        ("9/9/9/9/9/9/9/9/8１ b - 1", "not a piece"),  # noqa: RUF001
        ("9/9/9/9/9/9/9/9/9 x - 1", "b or w"),
        ("9/9/9/9/9/9/9/9/9 b K 1", "in hand"),
        ("9/9/9/9/9/9/9/9/9 b 2 1", "in hand"),
        ("9/9/9/9/9/9/9/9/9 b - x", "move number"),
        ("9/9/9/9/9/9/9/9/9 b - 99999999999", "move number"),
        ("9/9/9/9/9/9/9/9/8+p b 9P9p 1", "19 pawns"),
        ("KK7/9/9/9/9/9/9/9/9 b - 1", "Black has more than one king"),
    ],
)
def test_a_bad_sfen_names_its_fault(sfen, cause):
    with pytest.raises(NotationError, match=cause):
        Position(sfen)


def test_an_sfen_may_be_untidy():
    assert Position("  4k4/9/9/9/9/9/9/9/4K4   w pPRP ").sfen() == "4k4/9/9/9/9/9/9/9/4K4 w R2Pp 1"


@pytest.mark.parametrize(
    ("misuse", "error"),
    [
        (lambda p: p.push("7g7e"), IllegalMoveError),
        (lambda p: p.push("P*5e"), IllegalMoveError),
        (lambda p: p.push("7g7f++"), NotationError),
        (lambda p: p.push("K*5e"), NotationError),
        (lambda p: p.push("P*5e+"), NotationError),
        (lambda p: p.push("1b1b"), NotationError),
        (lambda p: p.push(None), TypeError),
        (lambda p: p.pop(), IndexError),
        (lambda p: p.piece_at("0a"), NotationError),
        (lambda p: p.hand(2), ValueError),
        (lambda p: p.perft(-1), ValueError),
        (lambda p: p.perft(65), ValueError),
        (lambda p: p.__init__("nonsense"), NotationError),
        (lambda p: setattr(p, "rules", None), TypeError),
        (lambda p: setattr(p, "rules", Rules(9)), ValueError),
    ],
)
def test_misuse_raises_and_changes_nothing(misuse, error):
    position = Position()
    with pytest.raises(error):
        misuse(position)
    assert position.sfen() == START


def test_an_object_that_was_never_initialised_is_harmless():
    position = Position.__new__(Position)
    assert (position.legal_moves(), position.mate_in_one(), str(Move.__new__(Move))) == ([], None, "pass")


def test_a_game_has_a_longest_length():
    position = play(START, "5i5h 5a5b 5h5i 5b5a " * 2500)
    with pytest.raises(ValueError, match="10000 plies"):
        position.push("7g7f")
    assert position.copy().perft(2) == 900


_SET = [*"KkRrBbGGggSSssNNnnLLll", *"Pp" * 9]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32))
def test_any_placement_of_a_set_can_be_played(seed):
    """Doubled pawns, dead pieces, touching kings and both kings in check: a GUI's editor allows them all."""
    rng = random.Random(seed)
    cells, hands = ["1"] * 81, ""
    for square, piece in zip(rng.sample(range(81), 40), _SET, strict=True):
        if piece not in "Kk" and rng.random() < 0.3:
            hands += piece
        elif rng.random() < 0.9:
            cells[square] = ("+" if piece not in "KkGg" and rng.random() < 0.3 else "") + piece
    rows = "/".join("".join(cells[start : start + 9]) for start in range(0, 81, 9))
    for position in wander(seed, 6, f"{rows} {rng.choice('bw')} {hands or '-'}"):
        moves = position.legal_moves()
        assert len(set(texts(moves))) == len(moves)
        assert all(map(position.is_legal, moves))
        assert position.key == Position(position.sfen()).key
        assert position.mate_in_one() in [*moves, None]
