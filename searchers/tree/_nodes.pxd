# The tree's nodes, and their memory.
#
# Several edges may lead to one node, so visits and values are kept on the edges. Nodes are found again through
# the transposition table.
#
# The arena has two halves. Nodes are made in one until it is full; then the other is emptied and takes over, and
# a node of the old half is copied across when a search next passes through it. So the tree never stops growing,
# what is lost is what has not been visited for longest, and no move waits for a garbage collection.

cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t, uint32_t, uint64_t

from cython_ext.pieces cimport move_t
from cython_ext.table cimport Table, TranspositionTable

cdef enum:
    UNIT = 8  # nodes are numbered by their offset in units of this many bytes; 0 is no node
    PRIOR_SCALE = 65535

cdef struct Edge:  # values are win rates for the side that plays the move
    float value  # what selection goes by
    float mean
    int32_t visits
    uint32_t child
    move_t move
    uint16_t prior  # out of PRIOR_SCALE
    int16_t virtual_loss  # the simulations now under it
    int16_t proof  # a score, or NO_SCORE

cdef struct Node:  # followed by its edges
    uint64_t key
    int32_t visits
    int32_t virtual_loss
    float mean  # for the side to move
    uint32_t copy  # where it has moved to, once it is in the old half
    int16_t proof
    uint16_t count
    uint16_t context  # how many plies of the path above it its values depend on; if any, it is not in the table


@cython.final
cdef class Tree:
    cdef Node* root  # outside the arena, so that it never moves
    cdef char* arena
    cdef int64_t half_size  # in units, as are the next two
    cdef int64_t start  # of the half in use
    cdef uint32_t full
    cdef uint16_t generation
    cdef uint64_t salt
    cdef Table table
    cdef TranspositionTable table_owner
    cdef int64_t[8] padding  # what follows is written often
    cdef int64_t used
    cdef uint32_t lock
    cdef int walkers

    # A thread touches nodes only between `enter` and `leave`, and must leave when the half is full.
    cdef bint enter(self) noexcept nogil
    cdef void leave(self) noexcept nogil

    # The first three return NULL when the half is full.
    cdef Node* new_node(self, uint64_t key, const move_t* moves, int count) noexcept nogil
    cdef Node* copy_node(self, const Node* node) noexcept nogil
    cdef Node* current(self, Node* node) noexcept nogil
    cdef Node* find(self, uint64_t key) noexcept nogil
    cdef void publish(self, const Node* node) noexcept nogil
    cdef const Node* peek(self, const Node* node, const Edge* edge) noexcept nogil
    cdef void set_root(self, uint64_t key, const move_t* moves, int count) noexcept nogil


cdef inline Edge* edges_of(const Node* node) noexcept nogil:
    return <Edge*>(node + 1)

cdef inline Node* node_at(Tree tree, uint32_t number) noexcept nogil:
    return <Node*>(tree.arena + <size_t>number * UNIT)

cdef inline uint32_t number_of(Tree tree, const Node* node) noexcept nogil:
    return (<const char*>node - tree.arena) // UNIT

cdef inline bint is_current(Tree tree, uint32_t number) noexcept nogil:
    return tree.start <= number < tree.start + tree.half_size
