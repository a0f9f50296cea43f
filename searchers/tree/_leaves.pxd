from libc.stdint cimport uint64_t

from searchers.tree._game cimport Game
from searchers.tree._nodes cimport Node
from searchers.tree._parts cimport Parts

cdef struct Verdict:  # for the side to move
    float chance
    int proof  # a score, or NO_SCORE


# Of the game's position, which is not over. Once the search is stopped, a verdict means nothing.
cdef Verdict judge_leaf(Game game, const Parts* parts, uint64_t* seed) noexcept nogil

# Give each edge of the position's node that has no visit its first visit and value.
# The root neglects no move: a guess could outlast every real score, and be played.
cdef Verdict judge_children(Game game, const Parts* parts, uint64_t* seed, Node* node, bint is_root) noexcept nogil
