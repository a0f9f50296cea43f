cimport searchers.alphabeta._tuning as tuning
from cython_ext.pieces cimport MAX_MOVES

cdef int[MAX_MOVES] logarithms  # times 32


cdef inline int base_reduction(int depth, int moves_tried) noexcept nogil:
    """By how many plies a late move is first searched less, in 1024ths."""
    cdef int product = logarithms[depth] * logarithms[moves_tried]
    return tuning.REDUCTION_BASE + product * tuning.REDUCTION_PER_LOG_PRODUCT // 1024
