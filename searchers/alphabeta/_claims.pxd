# The positions that threads are searching right now. One that meets another's claim takes its other moves first, and
# comes back to find the answer in the table. This is the idea of ABDADA. A lost claim costs only time.

cimport cython
from libc.stdint cimport int64_t, uint64_t

from cython_ext.intrinsics cimport atomic_load, atomic_store

cdef enum:
    CLAIM_SLOTS = 4096


@cython.final
cdef class Claims:
    cdef int64_t[CLAIM_SLOTS] keys


cdef inline bint is_claimed(int64_t* keys, uint64_t key) noexcept nogil:
    return atomic_load(&keys[key % CLAIM_SLOTS]) == <int64_t>key


cdef inline void claim(int64_t* keys, uint64_t key) noexcept nogil:
    atomic_store(&keys[key % CLAIM_SLOTS], key)


cdef inline void give_up_claim(int64_t* keys, uint64_t key) noexcept nogil:
    if is_claimed(keys, key):
        atomic_store(&keys[key % CLAIM_SLOTS], 0)
