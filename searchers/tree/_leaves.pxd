from libc.stdint cimport uint64_t

from cython_ext.pieces cimport move_t
from searchers.tree._game cimport Game
from searchers.tree._nodes cimport Node
from searchers.tree._parts cimport Parts

cdef struct LeafValue:  # for the side to move
    float win_rate
    int proof  # a score, or NO_SCORE

cdef struct MoveValue:  # of a move, for the side that plays it
    float score
    bint proven


# Of the game's position, which is not over. Once the search is stopped, the value means nothing.
cdef LeafValue evaluate_leaf(Game game, const Parts* parts, uint64_t* seed) noexcept nogil

# The root has no policy cut-off: an estimate could outlast every real score, and be played.
cdef void evaluate_all_moves(
    Game game, const Parts* parts, uint64_t* seed, const move_t* moves, int count, MoveValue* found, bint is_root
) noexcept nogil

# In that way, give each edge of the position's node that has no visit its first visit and value.
cdef LeafValue evaluate_children(Game game, const Parts* parts, uint64_t* seed, Node* node, bint is_root) noexcept nogil
