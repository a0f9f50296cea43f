# Selection: which move a job takes from a node, and how long it may stay under that move without asking again.
#
# It comes back when the second move would have overtaken, as in df-UCT, or else when its lease runs out. The lease
# keeps the root fresh: the jobs under a move cannot together hold back more results than the move already has.

from libc.math cimport log, sqrt

from cython_ext.score cimport DRAW
from searchers.tds._jobs cimport Job, Step
from searchers.tds._store cimport Edge, Node, edges_of

cdef enum:
    UNTRIED = 1000000  # the UCB of a move without a visit
    LEASE = 256  # playouts at most, and one more for each JOBS_PER_LEASE_STEP jobs under the move
    JOBS_PER_LEASE_STEP = 64
    NO_LEASE = 65535
    SLACK = 2  # times the root of the jobs under a move: their own virtual losses must not send them all back

cdef struct Choice:
    int index
    double second_ucb  # the UCB of the second move, or -1 if there is none
    double exploration  # C * sqrt(2 ln t)


cdef inline Choice choose(const Node* node, double c) noexcept nogil:
    """By UCB1, in which each job now under an edge is a virtual loss. The node is not proven."""
    cdef Choice choice = Choice(0, -1, c * sqrt(2 * log(max(node.visits, 1))))
    cdef double visits, gap, ucb, highest = -1
    cdef const Edge* edge
    cdef int i
    for i in range(node.count):
        edge = &edges_of(node)[i]
        visits = edge.tally.visits + edge.virtual_loss
        # Most edges fall short of the second, and squaring both sides shows it without a root or a division.
        gap = choice.second_ucb * visits - edge.tally.wins
        if (gap > 0 and gap * gap > choice.exploration * choice.exploration * visits) or edge.proof < DRAW:
            continue
        if not visits:
            return Choice(i, UNTRIED, 0)
        ucb = (edge.tally.wins + choice.exploration * sqrt(visits)) / visits
        choice.second_ucb = max(choice.second_ucb, min(ucb, highest))
        if ucb > highest:
            choice.index, highest = i, ucb
    return choice


cdef inline void set_threshold(Step* step, const Edge* edge, Choice choice, bint leases) noexcept nogil:
    cdef double visits = edge.tally.visits + edge.virtual_loss
    if not visits:
        step.lead, step.threshold, step.lease = 0, 0, 1
        return
    cdef double root = sqrt(visits)
    step.lead = (
        edge.tally.wins + choice.exploration * root - choice.second_ucb * visits + SLACK * sqrt(edge.virtual_loss)
    )
    step.threshold = choice.second_ucb - choice.exploration / (2 * root)
    step.lease = NO_LEASE
    if leases:
        step.lease = 1 + min(
            edge.tally.visits // (edge.virtual_loss + 1), LEASE + edge.virtual_loss // JOBS_PER_LEASE_STEP
        )


cdef inline int level_to_resume(Job* job, float wins) noexcept nogil:
    """Count what the last move has won at every level. Returns the highest at which the choice has run out."""
    cdef int level, resume = job.depth - 1
    cdef Step* step
    for level in range(job.depth - 1, -1, -1):
        step = &job.path[level]
        step.lead += wins - step.threshold
        step.lease -= 1
        if step.lead < 0 or not step.lease:
            resume = level
        wins = 1 - wins
    return resume
