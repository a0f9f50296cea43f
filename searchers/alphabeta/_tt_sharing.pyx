"""Packing TT entries into messages, and storing those of other ranks."""

cimport cython
from libc.string cimport memcpy

from cython_ext.table cimport AGE_STEP, Entry, TranspositionTable, depth_of, probe, store, unpack


@cython.final
cdef class TTOutbox:
    def __cinit__(self, int rank, int ranks):
        # Each entry costs every receiver a store, so among many ranks only a deep one is worth it.
        self.ring.rank, self.ring.min_depth = rank, min(ranks, 5)

    def take_message(self):
        """What this rank's threads have stored since the last call, or as much of it as the ring still holds."""
        cdef int64_t number, written = atomic_load(&self.ring.written)
        cdef bytearray message = bytearray()
        for number in range(max(self.sent, written - RING_SIZE), written):
            message += (<char*>&self.ring.entries[number % RING_SIZE])[:sizeof(SharedEntry)]
        self.sent = written
        return message


def store_shared(TranspositionTable table not None, const unsigned char[::1] message not None):
    """Another rank's entry never replaces a deeper one."""
    cdef SharedEntry shared
    cdef Entry received, own
    cdef Slot slot
    cdef uint64_t key
    cdef size_t number
    for number in range(len(message) // sizeof(SharedEntry)):
        memcpy(&shared, &message[number * sizeof(SharedEntry)], sizeof(SharedEntry))
        key, received = shared.mixed_key ^ shared.data, unpack(shared.data)
        probe(&table.table, key, &own, &slot)
        if received.stored_depth >= own.stored_depth:
            store(
                &table.table, &slot, key, received.move, received.score, received.static_eval, depth_of(received),
                received.flags % AGE_STEP,
            )
