# Prior probabilities, for PUCT, and the order in which a node's untried moves are taken.

from libc.math cimport expf
from libc.stdint cimport uint64_t

from cython_ext.intrinsics cimport next_random, scale_down
from cython_ext.pieces cimport MAX_MOVES, move_t
from searchers.tree._game cimport Game, score_of_win_rate
from searchers.tree._nodes cimport PRIOR_SCALE, Edge, Node, edges_of
from searchers.tree._parts cimport ALL_CHILDREN, NETWORK, PUCT, Parts, has_random_leaf


cdef inline void store_priors(Node* node, const float* weights) noexcept nogil:
    """In proportion to `weights`, or all alike if those are all 0."""
    cdef float total = 0
    cdef int i, prior
    for i in range(node.count):
        total += weights[i]
    for i in range(node.count):
        prior = <int>(PRIOR_SCALE * weights[i] / total) if total else PRIOR_SCALE // node.count
        edges_of(node)[i].prior = max(1, prior)


cdef inline void store_softmax(Node* node, float* logits) noexcept nogil:
    cdef float highest = -1e30
    cdef int i
    for i in range(node.count):
        highest = max(highest, logits[i])
    for i in range(node.count):
        logits[i] = expf(logits[i] - highest)
    store_priors(node, logits)


cdef inline void set_priors(Game game, Node* node, float temperature, bint by_policy) noexcept nogil:
    """From the moves' values, where scoring `temperature` less leaves 1/e of the prior; at 0, from the game."""
    cdef Edge* edges = edges_of(node)
    cdef move_t[MAX_MOVES] moves
    cdef float[MAX_MOVES] logits
    cdef int i
    for i in range(node.count):
        moves[i], logits[i] = edges[i].move, score_of_win_rate(edges[i].value) / temperature if temperature else 0
    if not temperature and by_policy:
        game.policy(moves, node.count, logits)
    elif not temperature:
        game.rate(moves, node.count, logits)
    store_softmax(node, logits)


cdef inline void set_own_priors(Game game, const Parts* parts, Node* node) noexcept nogil:
    cdef bint has_values = parts.expansion == ALL_CHILDREN and not has_random_leaf(parts)
    set_priors(game, node, parts.temperature if has_values else 0, parts.leaf == NETWORK)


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
    if parts.exploration == PUCT:
        set_own_priors(game, parts, node)
    elif has_random_leaf(parts):
        shuffle(node)
    elif parts.expansion != ALL_CHILDREN:
        set_own_priors(game, parts, node)
        sort_by_prior(node)
