cimport cython
from libc.stdint cimport int64_t, uint64_t

from searchers.tree._game cimport MAX_TREE_DEPTH, Game
from searchers.tree._nodes cimport Edge, Node, Tree
from searchers.tree._parts cimport Parts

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


@cython.final
cdef class Walker:
    cdef Tree tree
    cdef Game game
    cdef Parts parts
    cdef uint64_t seed
    cdef float progress
    cdef bint inside
    cdef bint shares_tree
    cdef int level
    cdef Level[MAX_TREE_DEPTH + 1] path
    cdef readonly int64_t simulations
    cdef readonly int64_t levels_climbed
    cdef readonly int64_t nodes_made
    cdef readonly int deepest
