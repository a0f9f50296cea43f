"""What a search in Python asks of a Position, against cshogi."""

import random
from xml.etree import ElementTree

import cshogi
import numpy as np
import pytest
from random_games import ONE_KING, SIX_PIECE_HANDICAP, START, play, ten_thousand_positions, texts, varied_positions

from cython_ext import PIECES, SQUARES, Color, IllegalMoveError, Move, NotationError, Position, Repetition


def test_pieces_kings_and_what_a_move_does():
    for position in varied_positions(4, 120):
        board = cshogi.Board(position.sfen())
        assert position.pieces == board.pieces
        assert [PIECES[piece] for piece in position.pieces] == [*map(position.piece_at, SQUARES)]
        for side in Color:
            assert position.hand(side) == {PIECES[kind]: n for kind, n in enumerate(position.hands[side]) if n}
            assert (square := position.king_square(side)) is None or position.piece_at(square) == "Kk"[side]
        checks, captures = [], []
        for move in position.legal_moves():
            theirs = board.move_from_usi(str(move))
            assert (move.to_index, move.drop or move.from_index) == (
                cshogi.move_to(theirs),
                move.drop or cshogi.move_from(theirs),
            )
            assert position.moved_piece(move).upper() == (move.drop or position.piece_at(move.from_square).upper())
            assert position.captured_piece(move) == position.piece_at(move.to_square)
            assert move.drop or move.from_square in position.attackers(position.turn, move.to_square)
            board.push(theirs)
            checks += [move] * (position.king_square(1 - position.turn) is not None and board.is_check())
            board.pop()
            captures += [move] * bool(position.captured_piece(move))
            assert position.gives_check(move) == (move in checks)
        assert (texts(position.checks()), texts(position.captures())) == (texts(checks), texts(captures))


def test_attackers_include_those_that_defend():
    assert sorted(Position().attackers(Color.BLACK, "7h")) == ["2h", "6i", "7i"]
    assert Position().attackers(Color.BLACK, "8h") == ["2h", "7i"]


@pytest.mark.parametrize(("move", "sign"), [("8h2b+", 0), ("8h3c+", -1), ("2g2f", 0)])
def test_exchange_values(move, sign):
    position = play(START, "7g7f 3c3d" if move != "8h3c+" else "7g7f 1c1d")
    assert np.sign(position.exchange_value(move)) == sign
    assert (
        play(START, "7g7f 3c3d 2g2f 4c4d").exchange_value("8h4d") < 0 < play(START, "7g7f 4c4d").exchange_value("8h4d")
    )


def test_repetition():
    shuffle = "2h3h 8b7b 3h2h 7b8b "
    assert (Position().repetition(), Position().occurrences()) == (None, 1)
    assert (play(START, shuffle).repetition(), play(START, shuffle).repetition(2)) == (Repetition.DRAW, None)
    assert play(START, 3 * shuffle).occurrences() == 4
    assert play("8k/9/9/9/9/9/9/9/K6R1 b - 1", "2i1i 1a2a 1i2i 2a1a").repetition() == Repetition.LOSS


def test_packed_positions_equal_cshogis():
    theirs = {"psfen": np.empty(1, cshogi.PackedSfen), "hcp": np.empty(1, cshogi.HuffmanCodedPos)}
    for position in ten_thousand_positions():
        board = cshogi.Board(position.sfen())
        board.to_psfen(theirs["psfen"])
        board.to_hcp(theirs["hcp"])
        for name, packed in theirs.items():
            assert position.pack(name) == packed.tobytes(), position
            assert Position.unpack(packed, name).key == position.key


def test_a_handicap_can_be_packed_and_a_missing_king_cannot():
    for name in ("psfen", "hcp"):
        assert Position.unpack(Position(SIX_PIECE_HANDICAP).pack(name), name).sfen() == SIX_PIECE_HANDICAP
    with pytest.raises(ValueError, match="both kings"):
        Position(ONE_KING).pack()


def test_mangled_bytes_are_refused_or_give_a_position_that_can_be_played():
    rng, accepted = random.Random(0), 0
    for position in varied_positions(3, 1000):
        for _ in range(5):
            packed = bytearray(position.pack())
            packed[rng.randrange(32)] ^= 1 << rng.randrange(8)
            try:
                unpacked = Position.unpack(packed)
            except NotationError:
                continue
            accepted += 1
            assert Position(unpacked.sfen()).perft(2) == unpacked.perft(2)
    assert accepted > 20


def test_japanese_text_and_a_picture():
    position = play(START, "7g7f 3c3d 8h2b+")
    assert (position.japanese("3a2b"), position.japanese("3a2b", "kif")) == ("△同銀", "同\u3000銀(31)")
    with pytest.raises(IllegalMoveError):
        position.japanese("7g7f")
    shown = [node.text for node in ElementTree.fromstring(position._repr_svg_()).iter() if node.tag.endswith("text")]
    assert (shown.count("歩"), shown.count("馬"), shown.count("角")) == (18, 1, 1)


def test_a_move_that_is_shared_cannot_be_changed():
    move = Position().legal_moves()[0]
    with pytest.raises(TypeError):
        move.__init__("1a1b")
    assert move == Move(str(move))
