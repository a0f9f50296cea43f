# The interface between searchers and evaluations.
#
# An Evaluation is weights that all threads share. Each thread has its own Evaluator, which keeps accumulators for
# the positions on its path. It updates them lazily from the board's states when asked for a score, so a searcher
# tells it nothing about the moves that it makes, and a position that is never scored costs nothing.

from cython_ext.board cimport Board, State

cdef enum:
    PATH_SLOTS = 128  # accumulators are kept for this many plies, in a ring indexed by state number


cdef class Evaluator:
    # In the evaluation's own units, and then with a pawn at 100. Both are for the side to move.
    cdef int raw_score(self, const Board* board) noexcept nogil
    cdef int score(self, const Board* board) noexcept nogil


cdef class Evaluation:
    cdef Evaluator checked_evaluator(self)


cdef inline int slot_of(const Board* board, const State* state) noexcept nogil:
    return <unsigned>(state - board.states) % PATH_SLOTS
