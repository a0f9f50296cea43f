# Natural logarithms of small whole numbers, from a table.

from cython_ext.pieces cimport MAX_MOVES

cdef int[MAX_MOVES] logarithms  # times 32


cdef inline int times_log(int weight, int number) noexcept nogil:
    """`number` is below MAX_MOVES. The logarithm of 0 is taken as 0."""
    return weight * logarithms[number] >> 5
