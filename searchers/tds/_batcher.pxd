cimport cython

from searchers.tds._jobs cimport Queue


@cython.final
cdef class Batcher:
    cdef Queue* by_rank
    cdef int* addressed  # the ranks for which jobs wait
    cdef int done
    cdef int count

    # Empty the outbox. Then take messages until there is none.
    cdef void sort(self, Queue* outbox) noexcept
    cdef int next_message(self, Queue* message) noexcept  # returns its bytes, or 0
