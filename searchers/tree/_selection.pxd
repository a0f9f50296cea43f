# Selection: which edge a simulation takes from a node. UCT (Kocsis and Szepesvári, 2006) goes by UCB1, and PUCT by
# priors too, as in AlphaGo Zero (Silver et al., 2017). Threads are kept apart by virtual loss (Chaslot, Winands and
# van den Herik, 2008).

from libc.math cimport fabsf, log, logf, powf, sqrt, sqrtf
from libc.stdint cimport int64_t

from cython_ext.intrinsics cimport atomic_load
from cython_ext.score cimport DRAW, NO_SCORE
from searchers.thread cimport Budget, Meter, time_spent
from searchers.tree._nodes cimport PRIOR_SCALE, Edge, Node, edges_of
from searchers.tree._parts cimport ANNEALED, EVEN, FADING, GREEDY, PUCT, Parts

cdef enum:
    UNTRIED = 1000000  # the UCB of a move without a visit
    FADE_PERCENT = 70  # a ply
    FPU_REDUCTION_PERCENT = 15


cdef inline float progress_of(const Meter* meter) noexcept nogil:
    cdef Budget* budget = meter.budget
    cdef int64_t allowed = atomic_load(&budget.optimum) or atomic_load(&budget.maximum)
    cdef int64_t nodes = atomic_load(&budget.nodes) + meter.nodes - meter.shared
    cdef float by_time = time_spent(meter) / <float>allowed if allowed else 0
    cdef float by_nodes = nodes / <float>budget.node_limit if budget.node_limit else 0
    return min(1, max(by_time, by_nodes))


cdef inline double exploration_constant(const Parts* parts, int level, float progress) noexcept nogil:
    """The constant C. `progress` is the share of the move's time, or nodes, that has been spent."""
    if parts.exploration == GREEDY:
        return 0
    if parts.exploration == FADING:
        return parts.c * powf(FADE_PERCENT / 100.0, level)
    return parts.c * (1 - progress) if parts.exploration == ANNEALED else parts.c


cdef inline float exploration_term(float weight, int visits) noexcept nogil:
    """The part of C * sqrt(2 ln t / s) that all edges of a node have in common."""
    return weight * sqrtf(2 * logf(max(visits, 1)))


cdef inline float ucb1(float value, int visits, int virtual_loss, float exploration) noexcept nogil:
    """w / (s + d) + C * sqrt(2 ln(t + D) / (s + d)): each of the d threads under the edge is a virtual loss."""
    if virtual_loss:
        return value * visits / (visits + virtual_loss) + exploration / sqrtf(visits + virtual_loss)
    return value + exploration / sqrtf(visits) if visits else UNTRIED


cdef inline float puct(const Node* node, const Edge* edge, float weight) noexcept nogil:
    """PUCT: Q + C * P * sqrt(t) / (1 + s). An untried move's Q, its first play urgency (FPU), is below the node's."""
    cdef float value = edge.value if edge.visits else node.mean - FPU_REDUCTION_PERCENT / 100.0
    if edge.virtual_loss:
        value = value * edge.visits / (edge.visits + edge.virtual_loss)
    return value + weight * edge.prior / (1 + edge.visits + edge.virtual_loss)


cdef inline bint is_open(const Edge* edge, float weight) noexcept nogil:
    """A proven draw still draws visits, so that the mean tends to it; but a greedy search would never leave it."""
    return edge.proof == NO_SCORE or (edge.proof == DRAW and weight > 0)


cdef inline double exact_ucb1(const Edge* edge, double exploration) noexcept nogil:
    cdef double tries = edge.visits + edge.virtual_loss
    return edge.value * (edge.visits / tries) + exploration / sqrt(tries)


cdef inline bint wins_near_tie(const Node* node, const Edge* edge, const Edge* other, double weight) noexcept nogil:
    """In double precision, so that the same formula in a Python hook makes the same choice."""
    if edge.visits == other.visits and edge.value <= other.value or not weight:
        return edge.value > other.value
    cdef double exploration = weight * sqrt(2 * log(max(node.visits + node.virtual_loss, 1)))
    return exact_ucb1(edge, exploration) > exact_ucb1(other, exploration)


cdef inline Edge* select_by_ucb1(const Node* node, double weight, const Edge* passed_over) noexcept nogil:
    cdef float exploration = exploration_term(weight, node.visits + node.virtual_loss), ucb, gap
    cdef float least = -1, most = -1  # that the highest UCB may be, for rounding
    cdef float rounding = 2e-6
    cdef Edge* edge = edges_of(node) - 1
    cdef Edge* chosen = NULL
    for _ in range(node.count):
        edge += 1
        # Most edges fall short, and squaring both sides shows it without a square root.
        gap = least - edge.value
        if gap * fabsf(gap) * edge.visits > exploration * exploration:
            continue
        if edge == passed_over or not is_open(edge, weight):
            continue
        ucb = ucb1(edge.value, edge.visits, edge.virtual_loss, exploration)
        if ucb == UNTRIED:
            return edge
        if ucb > most or (ucb >= least and wins_near_tie(node, edge, chosen, weight)):
            chosen, least, most = edge, ucb - rounding * fabsf(ucb), ucb + rounding * fabsf(ucb)
    return chosen


cdef inline Edge* select(const Parts* parts, const Node* node, double weight, const Edge* passed_over) noexcept nogil:
    """The best edge other than `passed_over`, or NULL if all are proven. Of equals, the first."""
    if parts.exploration != PUCT and parts.exploration != EVEN:
        return select_by_ucb1(node, weight, passed_over)
    cdef float score, highest = -1e30, prior_weight = weight * sqrtf(node.visits + node.virtual_loss + 1) / PRIOR_SCALE
    cdef Edge* edge = edges_of(node) - 1
    cdef Edge* chosen = NULL
    for _ in range(node.count):
        edge += 1
        score = puct(node, edge, prior_weight) if parts.exploration == PUCT else -(edge.visits + edge.virtual_loss)
        if score > highest and edge != passed_over and is_open(edge, weight):
            chosen, highest = edge, score
    return chosen
