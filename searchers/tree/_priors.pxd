# Prior probabilities, for PUCT, and the order in which a node's untried moves are taken.

from libc.math cimport expf
from libc.stdint cimport uint64_t

from cython_ext.intrinsics cimport next_random, scale_down
from cython_ext.pieces cimport MAX_MOVES, move_t
from searchers.tree._game cimport Game, score_of_win_rate
from searchers.tree._nodes cimport PRIOR_SCALE, Edge, Node, edges_of
from searchers.tree._parts cimport ALL_CHILDREN, PUCT, Parts, has_random_leaf


cdef inline void set_priors(Game game, Node* node, float temperature) noexcept nogil:
    """From the moves' values, where scoring `temperature` less leaves 1/e of the prior; at 0, from the game's rules."""
    cdef Edge* edges = edges_of(node)
    cdef move_t[MAX_MOVES] moves
    cdef float[MAX_MOVES] logits
    cdef float highest = -1e30, total = 0
    cdef int i
    for i in range(node.count):
        moves[i], logits[i] = edges[i].move, score_of_win_rate(edges[i].value) / temperature if temperature else 0
    if not temperature:
        game.rate(moves, node.count, logits)
    for i in range(node.count):
        highest = max(highest, logits[i])
    for i in range(node.count):
        logits[i] = expf(logits[i] - highest)
        total += logits[i]
    for i in range(node.count):
        edges[i].prior = max(1, <int>(PRIOR_SCALE * logits[i] / total))


cdef inline void shuffle(Node* node) noexcept nogil:
    cdef Edge* edges = edges_of(node)
    cdef uint64_t seed = node.key
    cdef int i, other
    for i in range(1, node.count):
        other = scale_down(next_random(&seed), i + 1)
        edges[i], edges[other] = edges[other], edges[i]


cdef inline void sort_by_prior(Node* node) noexcept nogil:
    cdef Edge* edges = edges_of(node)
    cdef int i, place
    for i in range(1, node.count):
        place = i
        while place and edges[place - 1].prior < edges[place].prior:
            edges[place], edges[place - 1] = edges[place - 1], edges[place]
            place -= 1


cdef inline void order_edges(Game game, const Parts* parts, Node* node) noexcept nogil:
    """Untried moves are taken in turn, unless PUCT weighs them. The order depends on the position alone."""
    cdef bint has_values = parts.expansion == ALL_CHILDREN and not has_random_leaf(parts)
    if parts.exploration == PUCT:
        set_priors(game, node, parts.temperature if has_values else 0)
    elif has_random_leaf(parts):
        shuffle(node)
    elif parts.expansion != ALL_CHILDREN:
        set_priors(game, node, 0)
        sort_by_prior(node)
