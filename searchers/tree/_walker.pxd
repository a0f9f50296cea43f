from libc.stdint cimport int64_t, uint64_t

from searchers.tree._game cimport MAX_TREE_DEPTH, Game
from searchers.tree._hooks cimport Hooks
from searchers.tree._nodes cimport Edge, Node, Tree
from searchers.tree._parts cimport Parts

cdef enum:  # in place of a win rate
    GO_ON = -1  # the walk stands on a node, and goes further down
    GIVE_UP = -2  # the search is stopped, the half is full, or the path has been replaced
    UNVALUED = -3  # the walk stands on a leaf that needs the network

cdef struct Tally:
    int visits
    float wins

cdef struct Level:  # of the path from the root
    Node* node  # NULL at a leaf that has none
    Edge* edge  # taken from it
    Tally unreported  # results that the edge has yet to be told of
    # For depth-first UCT: the statistics of this edge and the runner-up, kept up to date without the node.
    int node_visits
    Tally best
    Tally second  # its visits are -1 if there is none


cdef class Walker:
    cdef Tree tree
    cdef Game game
    cdef Parts parts
    cdef readonly Hooks hooks
    cdef bint is_batched
    cdef uint64_t seed
    cdef float progress
    cdef int lines  # that the root wants exact values for
    cdef bint inside
    cdef bint shares_tree
    cdef int level
    cdef Level[MAX_TREE_DEPTH + 1] path
    cdef readonly int64_t simulations
    cdef readonly int64_t levels_climbed
    cdef readonly int64_t nodes_made
    cdef readonly int deepest


# For the walker that gathers batches.
cdef float descend(Walker walker) noexcept nogil
cdef void end_simulation(Walker walker, float win_rate) noexcept nogil
cdef bint is_inside(Walker walker) noexcept nogil
cdef void track_progress(Walker walker, int64_t last_simulation) noexcept nogil
cdef void value_root(Walker walker, float win_rate) noexcept nogil
