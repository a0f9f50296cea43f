# Exploration `deepening`: each visit searches a leaf one ply deeper, and selection keeps the candidates equally deep.
#
# A node's candidates are its moves within the margin of the best. They have exact values, and grow into subtrees.
# The others only have to be refuted, which a null-window search does for far less.

from libc.stdint cimport uint8_t

from searchers.tree._game cimport Game
from searchers.tree._nodes cimport Edge, Node
from searchers.tree._parts cimport Parts

cdef enum:
    UNKNOWN
    UPPER_BOUND
    EXACT_VALUE

cdef struct Searched:
    uint8_t depth  # in plies after the move
    uint8_t bound


cdef inline Searched* searched(const Edge* edge) noexcept nogil:
    """In the place of the prior, which this exploration has no use for, so that other trees' edges stay small."""
    return <Searched*>&edge.prior


cdef inline bint stays_a_leaf(const Parts* parts, const Edge* edge) noexcept nogil:
    return not edge.child and (searched(edge).depth < parts.expand_after or searched(edge).bound != EXACT_VALUE)


# `lines` is how many of the node's best moves count as the best: MultiPV at the root, and 1 below it.

# The candidate that is least deep, or NULL if all moves are proven.
cdef Edge* select_shallowest(const Parts* parts, const Node* node, int lines) noexcept nogil

# The game stands after the edge's move.
cdef void deepen_leaf(Game game, const Parts* parts, const Node* node, int lines, Edge* edge) noexcept nogil

# The game stands at the node. `parent` is the leaf that the node replaces, or NULL at the root.
cdef void search_new_node(Game game, const Parts* parts, Node* node, int lines, const Edge* parent) noexcept nogil

# After a simulation under the edge: bring the refutations up to the candidates' new depth and value.
cdef void back_up_depth(
    Game game, const Parts* parts, Node* node, int lines, Edge* edge, const Node* child
) noexcept nogil
