import cshogi
import numpy as np
import pytest
from cshogi import dlshogi
from random_games import MATSURI, ten_thousand_positions, wander

from cython_ext import Color, Position, move_label, write_labels, write_planes


def arrays(*rows):
    return np.full((*rows, 62, 9, 9), 7, np.float32), np.full((*rows, 57, 9, 9), 7, np.float32)


def test_planes_and_labels_equal_cshogis():
    ours, theirs, labels, seen = arrays(), arrays(), np.empty(600, np.int64), set()
    for position in ten_thousand_positions():
        board = cshogi.Board(position.sfen())
        write_planes(position, *ours)
        dlshogi.make_input_features(board, *theirs)
        assert [array.tobytes() for array in ours] == [array.tobytes() for array in theirs], position
        moves = list(board.legal_moves)
        count = write_labels(map(cshogi.move_to_usi, moves), position.turn, labels)
        expected = [dlshogi.make_move_label(move, board.turn) for move in moves]
        assert labels[:count].tolist() == expected, position
        seen.update(label // 81 for label in expected)
    assert seen == set(range(27))


def test_a_batch_fills_the_first_rows():
    positions = [position.copy() for position in wander(1, 5, MATSURI)] + [Position("9/9/9/9/9/9/9/9/9 b - 1")]
    batch, single = arrays(8), arrays()
    write_planes(positions, *batch)
    for row, position in enumerate(positions):
        write_planes(position, *single)
        assert all((rows[row] == one).all() and (rows[6:] == 7).all() for rows, one in zip(batch, single, strict=True))


@pytest.mark.parametrize(
    ("positions", "planes", "error", "words"),
    [
        (Position(), arrays(1), ValueError, r"\(62, 9, 9\) and \(57, 9, 9\), not \(1, 62, 9, 9\)"),
        (Position(), arrays()[::-1], ValueError, r"not \(57, 9, 9\) and \(62, 9, 9\)"),
        ([Position()] * 3, arrays(2), ValueError, r"\(3, 62, 9, 9\)"),
        (Position(), [array.astype(float) for array in arrays()], TypeError, "float32, not float64"),
        (Position(), [array.astype(">f4") for array in arrays()], TypeError, "float32, not >f4"),
        (Position(), [array[::-1] for array in arrays()], ValueError, "contiguous"),
        (["startpos"], arrays(1), TypeError, "Position, not str"),
    ],
)
def test_other_arrays_are_refused(positions, planes, error, words):
    with pytest.raises(error, match=words):
        write_planes(positions, *planes)


def test_labels():
    assert move_label("7g7f", Color.BLACK) == move_label("3c3d", Color.WHITE) == 59
    labels = np.zeros(2, np.int32)
    assert write_labels(["7g7f", "G*9i"], Color.BLACK, labels) == 2
    assert labels.tolist() == [59, 2186]
    with pytest.raises(ValueError, match=r"\(30,\), not \(2,\)"):
        write_labels(Position().legal_moves(), Color.BLACK, labels)
    with pytest.raises(ValueError, match="pass"):
        move_label("pass", Color.BLACK)
