# Graph history interaction (GHI; Kishimoto and Müller, 2004). Checks that repeat have failed, but only on this path:
# reached another way, the same position may be mate. So such a disproof is stored under the path's key, and never
# under the position's.

from libc.stdint cimport int64_t, uint64_t

from cython_ext.board cimport HISTORY_BUCKETS, Board
from cython_ext.intrinsics cimport atomic_load, atomic_store, scale_down
from cython_ext.pieces cimport Hand, hand_covers
from searchers.dfpn._proof_numbers cimport NO_CYCLE, PROOF, Result, disproven, proven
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


cdef inline void store_repetition(const Table* table, uint64_t path, const Result* result) noexcept nogil:
    """A proof relies on the path only where the defender checks perpetually."""
    cdef uint64_t flags = (result.number[PROOF] == 0) << 1 | result.pawn_barred
    atomic_store(repetition_slot(table, path), <int64_t>(path << 30 | flags << 28 | result.cycle << 16 | result.plies))


cdef inline void probe_repetition(
    const Table* table, uint64_t path, Hand hand, int remaining, Result* result
) noexcept nogil:
    cdef uint64_t word = atomic_load(repetition_slot(table, path))
    cdef int plies = word & 0xFFFF
    cdef bint is_proof = word >> 29 & 1
    if word >> 30 << 30 == path << 30 and (plies <= remaining if is_proof else plies >= remaining):
        result[0] = proven(hand, plies) if is_proof else disproven(hand, plies, NO_CYCLE)
        result.cycle, result.pawn_barred = word >> 16 & 0xFFF, word >> 28 & 1
