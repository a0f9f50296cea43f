# Which of an SFNN's layer stacks scores a position: by the hands, then the kings, then the game's progress.

from libc.stdint cimport int32_t, int64_t, uint8_t

from cython_ext.bitboard cimport Bitboard, bit, pop_first
from cython_ext.board cimport Board
from cython_ext.nnue.features cimport HALF_KP, HOME, KingBucket, king_buckets
from cython_ext.pieces cimport GOLD, NO_SQUARE, PAWN, SQUARES, Hand, hand_count, seen_by

cdef struct BucketRule:
    int hand_zones
    int hand_bits[8]  # [kind]
    int hand_points[8]
    int king_zones
    uint8_t king_zone[SQUARES]
    int stages  # of progress
    int64_t stage_starts[32]
    int32_t* progress_weights  # a bias, and then one for each feature of HalfKP


cdef inline int hand_zone(const BucketRule* rule, Hand hand) noexcept nogil:
    cdef int kind, bits = 0, points = 0
    for kind in range(PAWN, GOLD + 1):
        bits |= rule.hand_bits[kind] * (hand_count(hand, kind) > 0)
        points += rule.hand_points[kind] * hand_count(hand, kind)
    return bits | min((points + 3) // 4, 7)


cdef inline int king_zone(const BucketRule* rule, const Board* board, int side) noexcept nogil:
    return rule.king_zone[HOME if board.king[side] == NO_SQUARE else seen_by(side, board.king[side])]


cdef inline int64_t progress_from(const BucketRule* rule, const Board* board, int perspective) noexcept nogil:
    cdef const KingBucket* bucket = &king_buckets[HALF_KP][perspective][board.king[perspective]]
    cdef const int32_t* weights = rule.progress_weights + 1 + bucket.offset
    cdef Bitboard pieces = board.occupied & ~bit(board.king[0]) & ~bit(board.king[1])
    cdef int64_t total = <int64_t>board.absent_pieces * weights[0]
    cdef int square, side, kind, nth
    while pieces:
        square = pop_first(&pieces)
        total += weights[bucket.numbering.on_board[board.piece_on[square]][square]]
    for side in range(2):
        for kind in range(PAWN, GOLD + 1):
            for nth in range(hand_count(board.hands[side], kind)):
                total += weights[bucket.numbering.in_hand[side][kind] + nth]
    return total


cdef inline int stage_of(const BucketRule* rule, const Board* board) noexcept nogil:
    cdef int64_t logit = rule.progress_weights[0] + progress_from(rule, board, 0) + progress_from(rule, board, 1)
    cdef int later, stage = 0
    for later in range(1, rule.stages):
        stage += logit >= rule.stage_starts[later]
    return stage


cdef inline int stack_number(const BucketRule* rule, const Board* board) noexcept nogil:
    cdef int us = board.turn, number = 0
    if rule.hand_zones > 1:
        number = hand_zone(rule, board.hands[us]) * rule.hand_zones + hand_zone(rule, board.hands[us ^ 1])
    if rule.king_zones > 1:
        number = number * rule.king_zones + king_zone(rule, board, us)
        number = number * rule.king_zones + king_zone(rule, board, us ^ 1)
    return number * rule.stages + stage_of(rule, board) if rule.stages > 1 else number
