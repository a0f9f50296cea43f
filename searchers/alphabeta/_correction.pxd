# Where the evaluation tends to err: what searches have found beyond it in positions that are alike in one respect.

from libc.stdint cimport int16_t, uint32_t, uint64_t

cimport searchers.alphabeta._tuning as tuning
from cython_ext.bitboard cimport Bitboard
from cython_ext.board cimport Board
from cython_ext.pieces cimport GOLD, SILVER, SQUARES
from searchers.alphabeta._history cimport nudge

cdef enum:
    BUCKET_BITS = 13
    BUCKETS = 1 << BUCKET_BITS

cdef struct Errors:  # for one side to move
    int16_t by_hands[BUCKETS]
    int16_t by_generals[BUCKETS]
    int16_t by_last_moves[BUCKETS]
    int16_t by_kings[SQUARES + 1][SQUARES + 1]


cdef inline int bucket_of(uint64_t bits) noexcept nogil:
    return bits * 0x9E3779B97F4A7C15ULL >> (64 - BUCKET_BITS)


cdef inline int generals(const Board* board) noexcept nogil:
    cdef Bitboard squares = board.movers[SILVER] + 3 * board.movers[GOLD]
    return bucket_of(<uint64_t>squares + <uint64_t>(squares >> 64) * 0xBF58476D1CE4E5B9ULL)


cdef inline int last_moves(const Board* board) noexcept nogil:
    return bucket_of(<uint32_t>board.now.move << 16 | board.now[-1].move)


cdef inline int expected_error(const Errors* errors, const Board* board) noexcept nogil:
    return (
        tuning.HANDS_WEIGHT * errors.by_hands[board.now.hand_key % BUCKETS]
        + tuning.GENERALS_WEIGHT * errors.by_generals[generals(board)]
        + tuning.LAST_MOVES_WEIGHT * errors.by_last_moves[last_moves(board)]
        + tuning.KINGS_WEIGHT * errors.by_kings[board.king[0]][board.king[1]]
    ) // 1024


cdef inline void learn_error(Errors* errors, const Board* board, int error, int depth) noexcept nogil:
    cdef int limit = tuning.CORRECTION_LIMIT
    cdef int bonus = max(-limit // 4, min(error * depth * tuning.CORRECTION_RATE // 16, limit // 4))
    nudge(&errors.by_hands[board.now.hand_key % BUCKETS], bonus, limit)
    nudge(&errors.by_generals[generals(board)], bonus, limit)
    nudge(&errors.by_last_moves[last_moves(board)], bonus, limit)
    nudge(&errors.by_kings[board.king[0]][board.king[1]], bonus, limit)
