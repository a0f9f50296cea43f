# The solver's TT. It is indexed by the board alone, so that one probe finds what is known for every hand.
#
# A bucket is one cache line of tags, and its entries lie elsewhere: a position that is not there costs one miss.
# The table starts small and grows into its memory, so that an easy problem stays in the cache.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from cython_ext.intrinsics cimport count_ones, prefetch, scale_down, store_release, swap_acquire, trailing_zeros
from cython_ext.pieces cimport Hand, hand_covers
from cython_ext.system cimport yield_core
from searchers.dfpn._proof_numbers cimport DISPROOF, NO_CYCLE, PROOF, Result, disproven, proven, undecided

cdef enum:
    BUCKET_SIZE = 20
    OVERFLOW_COUNT = 10  # a board with this many entries in a bucket goes on in the next
    MAX_BUCKETS = 16  # for one board
    REPETITIONS_PER_BUCKET = 4

cdef enum:
    OPEN = 0
    PROVEN = 1
    DISPROVEN = 2

cdef struct Entry:
    uint64_t board_key
    Hand hand
    uint32_t number[2]
    uint32_t parent_move  # the move by which it was last searched
    uint32_t merged  # a bit for each move that shares its work with another
    uint16_t plies  # of a solved entry, as in its Result; of an open one, the least ply at which it was seen
    uint8_t state
    uint8_t flag  # an open entry has failed by repetition on some path; a disproven one is `pawn_barred`

cdef struct Bucket:
    uint16_t tag[BUCKET_SIZE]  # 0 is vacant
    uint8_t work[BUCKET_SIZE]  # the logarithm of the nodes that an entry has cost
    uint32_t lock

cdef struct Table:
    Bucket* buckets
    Entry* entries
    uint64_t size  # the buckets in use
    uint64_t full_size
    int64_t until_growth  # new entries
    int64_t* repetitions  # disproofs that hold on one path only
    bint shared

cdef struct TTData:  # about one position
    Result result
    uint32_t parent_move
    uint32_t merged
    bint hit  # it has an open entry of its own
    bint is_old  # it was seen at a lesser ply, which matters to TCA
    bint repeats


@cython.final
cdef class ProofTable:
    cdef Table table
    cdef size_t length


cdef void store(Table* table, const Entry* entry, int work) noexcept nogil


cdef inline uint64_t home_of(const Table* table, uint64_t board_key) noexcept nogil:
    return scale_down(board_key, table.size - MAX_BUCKETS)

cdef inline uint16_t tag_of(uint64_t board_key) noexcept nogil:
    return <uint16_t>board_key | 1

cdef inline void prefetch_bucket(const Table* table, uint64_t board_key) noexcept nogil:
    prefetch(&table.buckets[home_of(table, board_key)])

cdef inline void lock(const Table* table, Bucket* bucket) noexcept nogil:
    while table.shared and swap_acquire(&bucket.lock, 1):
        yield_core()

cdef inline void unlock(const Table* table, Bucket* bucket) noexcept nogil:
    if table.shared:
        store_release(&bucket.lock, 0)


cdef inline uint32_t slots_tagged(const Bucket* bucket, uint16_t tag) noexcept nogil:
    """A bit for each. Four tags are compared at once, and a multiplication gathers the four answers."""
    cdef uint64_t word, lanes = 0x0001000100010001ULL, low = 0x7FFF7FFF7FFF7FFFULL
    cdef uint32_t slots = 0
    cdef int i
    for i in range(0, BUCKET_SIZE, 4):
        memcpy(&word, &bucket.tag[i], 8)
        word ^= tag * lanes
        slots |= (~((word & low) + low | word | low) * 0x0000200040008001ULL >> 60) << i
    return slots


cdef inline bint read_entry(Entry* entry, Hand hand, int ply, int remaining, TTData* tt) noexcept nogil:
    """Takes what an entry for the same board says about this hand. True if that solves it."""
    cdef bint no_less = hand_covers(hand, entry.hand), no_more = hand_covers(entry.hand, hand)
    cdef uint32_t* number = tt.result.number
    if entry.state == PROVEN:
        if no_less and entry.plies <= remaining:
            tt.result = proven(entry.hand, entry.plies)
            return True
    elif entry.state == DISPROVEN:
        if no_more and entry.plies >= remaining:
            tt.result = disproven(entry.hand, entry.plies, NO_CYCLE)
            tt.result.pawn_barred = entry.flag
            return True
    elif no_less or no_more:
        if no_less and no_more:
            tt.hit, tt.parent_move, tt.merged, tt.repeats = True, entry.parent_move, entry.merged, entry.flag
            entry.plies = min(entry.plies, ply)
        elif entry.plies > ply:
            return False
        # A smaller hand is no easier to mate with, and a larger one no easier to refute.
        if no_more and entry.number[PROOF] > number[PROOF]:
            number[PROOF] = entry.number[PROOF]
            tt.is_old |= entry.plies < ply
        if no_less and entry.number[DISPROOF] > number[DISPROOF]:
            number[DISPROOF] = entry.number[DISPROOF]
            tt.is_old |= entry.plies < ply
    return False


cdef inline void probe(
    const Table* table, uint64_t board_key, Hand hand, int ply, int remaining, TTData* tt
) noexcept nogil:
    """For a mate within `remaining` plies. Numbers of which nothing is known are 1."""
    tt.result = undecided(1, 1)
    tt.hit = tt.is_old = tt.repeats = False
    tt.parent_move = tt.merged = 0
    cdef uint64_t index, home = home_of(table, board_key)
    cdef uint32_t slots
    cdef Entry* entry
    cdef bint last
    for index in range(home, home + MAX_BUCKETS):
        lock(table, &table.buckets[index])
        slots = slots_tagged(&table.buckets[index], tag_of(board_key))
        last = count_ones(slots) < OVERFLOW_COUNT
        while slots:
            entry = &table.entries[index * BUCKET_SIZE + trailing_zeros(slots)]
            slots &= slots - 1
            if entry.board_key == board_key and read_entry(entry, hand, ply, remaining, tt):
                slots, last = 0, True
        unlock(table, &table.buckets[index])
        if last:
            return
