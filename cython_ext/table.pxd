# The transposition table (TT). Threads share it without locks (Hyatt and Mann, 2002).
#
# A cluster is one cache line of five entries. An entry is a word of data and a 32-bit checksum: the key's low half
# mixed with the data. If two threads tear an entry, the checksum no longer fits, and it reads as a miss. Keys can
# still collide, so check a TT move before playing it.

cimport cython
from libc.stdint cimport int16_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from cython_ext.intrinsics cimport atomic_load, atomic_store, prefetch, scale_down
from cython_ext.pieces cimport move_t

cdef enum:
    NO_BOUND = 0
    UPPER = 1
    LOWER = 2
    EXACT = 3

cdef enum:
    CLUSTER_SIZE = 5
    DEPTH_OFFSET = 3  # depths from -2 are stored, and 0 marks an empty entry
    WAS_PV = 4
    AGE_STEP = 8

cdef struct Entry:
    move_t move
    int16_t score
    int16_t static_eval
    uint8_t stored_depth
    uint8_t flags  # the bound, WAS_PV, and the search's generation in steps of AGE_STEP

cdef struct Cluster:
    int64_t data[CLUSTER_SIZE]
    uint32_t seal[CLUSTER_SIZE + 1]  # the checksums

cdef struct Table:
    Cluster* clusters
    uint64_t size
    uint8_t age

cdef struct Slot:  # where a key's entry is, or would go
    Cluster* cluster
    int index


@cython.final
cdef class TranspositionTable:
    cdef Table table
    cdef readonly int megabytes
    cdef readonly int parts
    cdef bint used


cdef inline int depth_of(Entry entry) noexcept nogil:
    return entry.stored_depth - DEPTH_OFFSET

cdef inline int bound_of(Entry entry) noexcept nogil:
    return entry.flags & EXACT

cdef inline int searches_since(const Table* table, Entry entry) noexcept nogil:
    return <uint8_t>(table.age - (entry.flags & -AGE_STEP)) // AGE_STEP

cdef inline uint32_t checksum_of(uint64_t key, uint64_t data) noexcept nogil:
    return <uint32_t>(key ^ data ^ data >> 32)

cdef inline Entry unpack(int64_t data) noexcept nogil:
    cdef Entry entry
    memcpy(&entry, &data, 8)
    return entry

cdef inline void prefetch_entry(const Table* table, uint64_t key) noexcept nogil:
    prefetch(&table.clusters[scale_down(key, table.size)])


cdef inline bint probe(const Table* table, uint64_t key, Entry* entry, Slot* slot) noexcept nogil:
    """Look a key up. On a miss, `entry` is blank and `slot.index` is -1."""
    cdef Cluster* cluster = &table.clusters[scale_down(key, table.size)]
    cdef int64_t data
    cdef int i
    slot.cluster = cluster
    for i in range(CLUSTER_SIZE):
        data = atomic_load(&cluster.data[i])
        if cluster.seal[i] == checksum_of(key, data) and data:
            entry[0], slot.index = unpack(data), i
            return True
    entry[0], slot.index = unpack(0), -1
    return False


cdef inline int least_useful(const Table* table, Cluster* cluster) noexcept nogil:
    """The replacement scheme: an empty entry, or else the shallowest, with age counted against depth."""
    cdef int i, worth, index = 0, least = 256
    cdef Entry entry
    for i in range(CLUSTER_SIZE):
        entry = unpack(atomic_load(&cluster.data[i]))
        if not entry.stored_depth:
            return i
        worth = entry.stored_depth - 4 * searches_since(table, entry)
        if worth < least:
            index, least = i, worth
    return index


cdef inline void store(
    const Table* table, Slot* slot, uint64_t key, move_t move, int score, int static_eval, int depth, int flags
) noexcept nogil:
    """`slot` comes from probing the same key. `flags` is the bound, and perhaps WAS_PV."""
    cdef int64_t data
    cdef Entry entry
    if slot.index < 0:
        slot.index = least_useful(table, slot.cluster)
    data = atomic_load(&slot.cluster.data[slot.index])
    if slot.cluster.seal[slot.index] == checksum_of(key, data):
        entry = unpack(data)
        move = move or entry.move
        # A much deeper result from this search outranks a mere bound.
        if flags & EXACT != EXACT and depth + 4 <= depth_of(entry) and not searches_since(table, entry):
            score, depth, flags = entry.score, depth_of(entry), entry.flags
    data = (
        move | <uint64_t><uint16_t>score << 16 | <uint64_t><uint16_t>static_eval << 32
        | <uint64_t>(depth + DEPTH_OFFSET) << 48 | <uint64_t>(flags | table.age) << 56
    )
    atomic_store(&slot.cluster.data[slot.index], data)
    slot.cluster.seal[slot.index] = checksum_of(key, data)


# An alias for plug-ins.
cdef inline uint32_t seal_of(uint64_t key, uint64_t data) noexcept nogil:
    return checksum_of(key, data)
