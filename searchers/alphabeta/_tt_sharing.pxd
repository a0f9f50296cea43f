# TT sharing, for Lazy SMP across ranks: they have no table in common, so they send each other their deep entries.

cimport cython
from libc.stdint cimport int64_t, uint64_t

from cython_ext.intrinsics cimport atomic_add, atomic_load, atomic_store
from cython_ext.table cimport Slot, checksum_of

cdef enum:
    RING_SIZE = 4096

cdef struct SharedEntry:
    int64_t mixed_key  # XORed with the data, so that a torn entry matches no position
    int64_t data

cdef struct Ring:
    int rank
    int min_depth  # of the entries that are shared
    int64_t written
    SharedEntry[RING_SIZE] entries


@cython.final
cdef class TTOutbox:
    cdef Ring ring
    cdef int64_t sent


cdef inline void share_entry(Ring* ring, uint64_t key, const Slot* slot) noexcept nogil:
    """Queue the entry that has just been stored."""
    cdef int64_t data = atomic_load(&slot.cluster.data[slot.index])
    cdef SharedEntry* shared = &ring.entries[(atomic_add(&ring.written, 1) - 1) % RING_SIZE]
    if slot.cluster.seal[slot.index] == checksum_of(key, data):
        atomic_store(&shared.mixed_key, <int64_t>key ^ data)
        atomic_store(&shared.data, data)
