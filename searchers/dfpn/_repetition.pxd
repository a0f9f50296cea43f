# Graph history interaction (GHI; Kishimoto and Müller, 2004). Checks that repeat have failed, but only on this path:
# reached another way, the same position may be mate. So such a disproof is stored under the path's key, and never
# under the position's.

from libc.stdint cimport int64_t, uint64_t

from cython_ext.board cimport HISTORY_BUCKETS, Board
from cython_ext.intrinsics cimport atomic_load, atomic_store, scale_down
from cython_ext.pieces cimport Hand, hand_covers
from searchers.dfpn._proof_numbers cimport NO_CYCLE, Result, disproven
from searchers.dfpn._table cimport REPETITIONS_PER_BUCKET, Table


cdef inline int repeated_ply(
    const Board* board, int first_ply, uint64_t board_key, Hand hand, Hand pool, bint attacking
) noexcept nogil:
    """The latest ply that had this board with as good a hand, or NO_CYCLE. `pool` is both hands together."""
    # The history has two blank states before ply 0, and each state has the hand of the side to move.
    cdef int number = board.latest[board_key % HISTORY_BUCKETS]
    cdef Hand held
    while number >= first_ply + 2:
        if board.states[number].board_key == board_key:
            held = board.states[number].hand
            if hand_covers(held if attacking else pool - held, hand):
                return number - 2
        number = board.states[number].same_bucket
    return NO_CYCLE


cdef inline uint64_t path_key(uint64_t path, uint64_t board_key, Hand hand) noexcept nogil:
    path = (path ^ board_key ^ hand) * 0x9E3779B97F4A7C15ULL
    return path ^ path >> 32


cdef inline int64_t* repetition_slot(const Table* table, uint64_t path) noexcept nogil:
    return &table.repetitions[scale_down(path, table.size * REPETITIONS_PER_BUCKET)]


cdef inline void store_repetition(const Table* table, uint64_t path, const Result* failure) noexcept nogil:
    cdef uint64_t data = <uint64_t>failure.pawn_barred << 28 | <uint64_t>failure.cycle << 16 | failure.plies
    atomic_store(repetition_slot(table, path), <int64_t>(path << 29 | data))


cdef inline void probe_repetition(
    const Table* table, uint64_t path, Hand hand, int remaining, Result* result
) noexcept nogil:
    cdef uint64_t word = atomic_load(repetition_slot(table, path))
    if word >> 29 << 29 == path << 29 and <int>(word & 0xFFFF) >= remaining:
        result[0] = disproven(hand, word & 0xFFFF, word >> 16 & 0xFFF)
        result.pawn_barred = word >> 28 & 1
