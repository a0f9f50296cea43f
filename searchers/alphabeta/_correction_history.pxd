# Correction history: by how much searches have differed from the static evaluation, in positions that share their
# hands, their golds and silvers, their last two moves or their kings. It is added to the static evaluation.

from libc.stdint cimport int16_t, uint32_t, uint64_t

cimport searchers.alphabeta._tuning as tuning
from cython_ext.bitboard cimport Bitboard
from cython_ext.board cimport Board
from cython_ext.pieces cimport GOLD, SILVER, SQUARES
from searchers.alphabeta._history cimport apply_gravity

cdef enum:
    INDEX_BITS = 13
    TABLE_SIZE = 1 << INDEX_BITS

cdef struct CorrectionHistory:  # for one side to move
    int16_t by_hands[TABLE_SIZE]
    int16_t by_generals[TABLE_SIZE]
    int16_t by_last_moves[TABLE_SIZE]
    int16_t by_kings[SQUARES + 1][SQUARES + 1]


cdef inline int index_of(uint64_t bits) noexcept nogil:
    return bits * 0x9E3779B97F4A7C15ULL >> (64 - INDEX_BITS)


cdef inline int generals_index(const Board* board) noexcept nogil:
    cdef Bitboard squares = board.movers[SILVER] + 3 * board.movers[GOLD]
    return index_of(<uint64_t>squares + <uint64_t>(squares >> 64) * 0xBF58476D1CE4E5B9ULL)


cdef inline int last_moves_index(const Board* board) noexcept nogil:
    return index_of(<uint32_t>board.now.move << 16 | board.now[-1].move)


cdef inline int correction_value(const CorrectionHistory* history, const Board* board) noexcept nogil:
    return (
        tuning.HANDS_WEIGHT * history.by_hands[board.now.hand_key % TABLE_SIZE]
        + tuning.GENERALS_WEIGHT * history.by_generals[generals_index(board)]
        + tuning.LAST_MOVES_WEIGHT * history.by_last_moves[last_moves_index(board)]
        + tuning.KINGS_WEIGHT * history.by_kings[board.king[0]][board.king[1]]
    ) // 1024


cdef inline void add_correction(CorrectionHistory* history, const Board* board, int error, int depth) noexcept nogil:
    cdef int limit = tuning.CORRECTION_LIMIT
    cdef int bonus = max(-limit // 4, min(error * depth * tuning.CORRECTION_RATE // 16, limit // 4))
    apply_gravity(&history.by_hands[board.now.hand_key % TABLE_SIZE], bonus, limit)
    apply_gravity(&history.by_generals[generals_index(board)], bonus, limit)
    apply_gravity(&history.by_last_moves[last_moves_index(board)], bonus, limit)
    apply_gravity(&history.by_kings[board.king[0]][board.king[1]], bonus, limit)
