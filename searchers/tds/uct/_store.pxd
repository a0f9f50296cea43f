# The nodes that are at home on one rank.
#
# A node has edges only for the moves that have been tried, and moves to a larger place as they grow in number.
# Nodes do not point to each other: a child is found by its key, on whichever rank that names.
#
# Searches take turns to fill the arena from its two ends. A node of the last search is copied across when it is first
# wanted, until the two meet. So the tree is kept between moves, and no move waits for a garbage collection.

cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t, uint32_t, uint64_t

from cython_ext.pieces cimport MAX_MOVES, move_t
from searchers.tds.uct._descent cimport Tally

cdef struct Edge:  # for the side that plays the move
    Tally tally
    int32_t virtual_loss  # the jobs now under it
    move_t move
    int16_t proof  # a score, or NO_SCORE

cdef struct Node:  # followed by its edges; for the side to move
    uint64_t key
    int64_t visits  # of all its edges, with their virtual losses
    Tally held  # results that wait here for the next job that climbs to a parent
    int16_t proof
    uint16_t moves  # that the position has
    uint16_t count  # of edges
    uint16_t room

cdef struct Slot:
    uint32_t place  # of a node, in words of the arena
    uint16_t check  # some bits of its key
    uint16_t stamp  # a slot of another search is empty


@cython.final
cdef class Store:
    cdef size_t size
    cdef Slot* slots  # a table for each end of the arena
    cdef uint64_t slot_count
    cdef uint64_t* arena
    cdef uint64_t arena_size
    cdef uint64_t used
    cdef uint64_t used_before  # by the last search, or 0 once its nodes are lost
    cdef uint16_t stamp  # its lowest bit names the end
    cdef uint32_t[MAX_MOVES + 1] vacated  # for each room, a chain of the places that nodes have outgrown
    cdef readonly uint64_t nodes

    cdef void begin_search(self) noexcept nogil
    cdef Node* find(self, uint64_t key) noexcept nogil
    # These return NULL when the store is full.
    cdef Node* inherit(self, uint64_t key) noexcept nogil  # from the last search, if that had it
    cdef Node* add(self, uint64_t key, int moves, int room) noexcept nogil
    cdef Node* widen(self, Node* node) noexcept nogil


cdef inline Edge* edges_of(const Node* node) noexcept nogil:
    return <Edge*>(node + 1)
