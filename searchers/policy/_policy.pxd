# A quiet move's logit is the sum of the weights of its features.

cimport cython
from libc.limits cimport INT_MIN
from libc.stdint cimport int8_t, int16_t

from cython_ext.board cimport Board, in_check, is_capture
from cython_ext.pieces cimport KINDS, MAX_MOVES, dropped_kind, is_drop, move_t, target_of
from searchers.policy._features cimport (
    DROP_FEATURES, FEATURES, ROW, WEIGHTS, PositionFeatures, TargetFeatures, find_features, find_position_features,
    find_shared_features, row_of, target_features,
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


cdef inline int drop_logit(
    const int8_t* weights, const PositionFeatures* position, const TargetFeatures* target, int kind
) noexcept nogil:
    cdef int[DROP_FEATURES] features
    cdef const int8_t* row = &weights[ROW * (KINDS + kind)]
    cdef int i, total = 0
    find_shared_features(position, target, kind, 0, True, features)
    for i in range(DROP_FEATURES):
        total += row[features[i]]
    return total


cdef inline void find_logits(
    const int8_t* weights, const PositionFeatures* position, const Board* board, const move_t* moves, int count,
    int16_t* logits
) noexcept nogil:
    """As `logit_of` for each move. It is faster, as the generator lists the drops on one square together."""
    cdef TargetFeatures target
    cdef int at = 0
    while at < count:
        if not is_drop(moves[at]):
            logits[at] = logit_of(weights, position, board, moves[at])
            at += 1
            continue
        target = target_features(position, board, target_of(moves[at]))
        while at < count and is_drop(moves[at]) and target_of(moves[at]) == target.square:
            logits[at] = drop_logit(weights, position, &target, dropped_kind(moves[at]))
            at += 1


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
