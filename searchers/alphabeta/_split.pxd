from libc.stdint cimport uint8_t

from cython_ext.pieces cimport MAX_MOVES, move_t
from searchers.alphabeta._worker cimport Worker

cdef struct MoveList:  # those of a node's moves that are worth a search, best first
    int depth
    int static_eval
    bint is_whole  # none has been pruned
    int count
    move_t[MAX_MOVES] moves
    uint8_t[MAX_MOVES] reductions


# The score of a null-window node, or else NO_SCORE and its moves.
cdef int open_node(Worker* worker, int beta, int depth, int ply, bint cut_node, MoveList* listed) noexcept nogil

# For the root, and for a node that has lost by every move that was not pruned.
cdef void list_all_moves(Worker* worker, int beta, int depth, int ply, MoveList* listed) noexcept nogil

# `best` is the score of the move at `index`, which is -1 if there is none. Returns the node's score.
cdef int close_node(
    Worker* worker, int beta, int ply, bint cut_node, const MoveList* listed, int index, int best, bint stores
) noexcept nogil

# The TT's moves from the worker's board. Returns how many.
cdef int stored_line(Worker* worker, move_t* line, int most) noexcept nogil
