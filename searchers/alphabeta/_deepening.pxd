cimport cython
from libc.stdint cimport int64_t

from cython_ext.pieces cimport MAX_MOVES, move_t
from searchers.alphabeta._worker cimport Variation, Worker
from searchers.policy cimport Policy
from searchers.thread cimport SearchThread

cdef struct RootMove:
    int score
    int depth  # that the score comes from; 0 until it has one
    int seldepth
    int bound  # EXACT, unless the search was stopped before it could widen its window
    int policy_gap
    int64_t nodes
    Variation pv

cdef struct Root:  # best first
    int count
    RootMove[MAX_MOVES] moves


@cython.final
cdef class Deepener:
    cdef Worker* worker
    cdef Policy policy
    cdef Root root
    cdef bint running

    # Gives the worker a thread's table, evaluator, meter and board, with room for `plies`. Lists the root moves.
    cdef int attach(self, SearchThread thread, move_t* moves, int plies) except -1

    # Once the worker has those, call `begin`, and `deepen` for depths 1, 2, ...
    cdef void begin(self, const move_t* moves, int count) noexcept nogil
    cdef int deepen(self, int depth, int lines) noexcept nogil  # returns how many lines it finished

    # Sets the draw's score, and shrinks an nn.bin's scores to suit the margins. `reported_score` undoes that.
    cdef int set_scale(self, SearchThread thread) except -1
