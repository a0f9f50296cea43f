# A neural network's inputs and move labels, in the layout of dlshogi (Yamaoka). The side to move plays up the board.

from cython_ext.board cimport Board
from cython_ext.pieces cimport (
    SQUARES, dropped_kind, file_of, is_drop, is_promotion, move_t, origin_of, rank_of, seen_by, target_of,
)

cdef enum:  # a plane is SQUARES floats
    BOARD_PLANES = 62  # `features1`, or a model's `input1`
    HAND_PLANES = 57  # `features2`, or `input2`
    MOVE_LABELS = 2187

# It writes every float, so the planes need no clearing.
cdef void fill_planes(const Board* board, float* features1, float* features2) noexcept nogil


cdef inline int label_of(move_t move, int turn) noexcept nogil:
    """The index of a move in a model's policy: its direction, or the kind dropped, and its target. Not for a pass."""
    cdef int target = seen_by(turn, target_of(move)), direction
    if is_drop(move):
        return SQUARES * (19 + dropped_kind(move)) + target
    cdef int origin = seen_by(turn, origin_of(move))
    cdef int left = file_of(target) - file_of(origin), up = rank_of(origin) - rank_of(target)
    cdef int sideways = (left != 0) + (left < 0)  # straight, left, right
    if up == 2 and (left == 1 or left == -1):
        direction = 7 + sideways
    else:
        direction = sideways + (0 if up > 0 else 2 if up == 0 else 5)
    return SQUARES * (direction + 10 * is_promotion(move)) + target
