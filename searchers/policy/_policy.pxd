# A quiet move's logit is the sum of the weights of its features.

cimport cython
from libc.limits cimport INT_MIN
from libc.stdint cimport int8_t

from cython_ext.board cimport Board, in_check, is_capture
from cython_ext.pieces cimport MAX_MOVES, move_t
from searchers.policy._features cimport (
    DROP_FEATURES, FEATURES, WEIGHTS, PositionFeatures, find_features, find_position_features, row_of,
)

cdef enum:
    LOGIT_SCALE = 16  # a move whose logit is this much higher is e times as likely


@cython.final
cdef class Policy:
    cdef int8_t weights[WEIGHTS]


cdef inline int logit_of(
    const int8_t* weights, const PositionFeatures* position, const Board* board, move_t move
) noexcept nogil:
    """Only differences between one position's moves mean anything."""
    cdef int[FEATURES] features
    cdef const int8_t* row = &weights[row_of(board, move)]
    cdef int i, total = 0, count = find_features(position, board, move, features)
    # Two loops of fixed length are unrolled, and one of either length is not.
    for i in range(DROP_FEATURES):
        total += row[features[i]]
    if count == FEATURES:
        for i in range(DROP_FEATURES, FEATURES):
            total += row[features[i]]
    return total


cdef inline bint is_rated(const Board* board, move_t move) noexcept nogil:
    """The policy has learned neither captures nor evasions."""
    return not in_check(board) and not is_capture(board, move)


cdef inline void find_policy_gaps(
    const int8_t* weights, const Board* board, const move_t* moves, int count, int* gaps
) noexcept nogil:
    """A move's policy gap is the highest logit less its own. That of a move which is not rated is 0."""
    cdef PositionFeatures position
    cdef int[MAX_MOVES] logits
    cdef int i, max_logit = INT_MIN
    find_position_features(&position, board)
    for i in range(count):
        if is_rated(board, moves[i]):
            logits[i] = logit_of(weights, &position, board, moves[i])
            max_logit = max(max_logit, logits[i])
    for i in range(count):
        gaps[i] = max_logit - logits[i] if is_rated(board, moves[i]) else 0
