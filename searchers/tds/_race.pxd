# Which move a job takes from a node, and how long it may stay under that move without asking again.
#
# It comes back when the second move would have overtaken, as in df-UCT, or else when its lease runs out. The lease
# keeps the root fresh: the jobs under a move cannot together hold back more results than the move already has.

from libc.math cimport log, sqrt

from cython_ext.score cimport DRAW
from searchers.tds._jobs cimport Job, Step
from searchers.tds._store cimport Edge, Node, edges_of

cdef enum:
    UNTRIED = 1000000  # the urgency of a move without a visit
    LEASE = 256  # playouts at most, and one more for each CROWD of jobs under the move
    CROWD = 64
    NO_LEASE = 65535
    SLACK = 2  # times the root of the jobs under a move: their own virtual losses must not send them all back

cdef struct Choice:
    int index
    double bar  # the urgency of the second move, or -1 if there is none
    double curious  # C * sqrt(2 ln t)


cdef inline Choice choose(const Node* node, double c) noexcept nogil:
    """By UCB1, in which each job now under an edge counts as a loss. The node is not proven."""
    cdef Choice choice = Choice(0, -1, c * sqrt(2 * log(max(node.visits, 1))))
    cdef double visits, gap, urgency, highest = -1
    cdef const Edge* edge
    cdef int i
    for i in range(node.count):
        edge = &edges_of(node)[i]
        visits = edge.tally.visits + edge.pending
        # Most edges fall short of the second, and squaring both sides shows it without a root or a division.
        gap = choice.bar * visits - edge.tally.wins
        if (gap > 0 and gap * gap > choice.curious * choice.curious * visits) or edge.proof < DRAW:
            continue
        if not visits:
            return Choice(i, UNTRIED, 0)
        urgency = (edge.tally.wins + choice.curious * sqrt(visits)) / visits
        choice.bar = max(choice.bar, min(urgency, highest))
        if urgency > highest:
            choice.index, highest = i, urgency
    return choice


cdef inline void set_terms(Step* step, const Edge* edge, Choice choice, bint leases) noexcept nogil:
    cdef double visits = edge.tally.visits + edge.pending
    if not visits:
        step.lead, step.toll, step.lease = 0, 0, 1
        return
    cdef double root = sqrt(visits)
    step.lead = edge.tally.wins + choice.curious * root - choice.bar * visits + SLACK * sqrt(edge.pending)
    step.toll = choice.bar - choice.curious / (2 * root)
    step.lease = NO_LEASE
    if leases:
        step.lease = 1 + min(edge.tally.visits // (edge.pending + 1), LEASE + edge.pending // CROWD)


cdef inline int level_to_resume(Job* job, float wins) noexcept nogil:
    """Count what the last move has won in every race on the path. Returns the one nearest the root that is over."""
    cdef int level, resume = job.depth - 1
    cdef Step* step
    for level in range(job.depth - 1, -1, -1):
        step = &job.path[level]
        step.lead += wins - step.toll
        step.lease -= 1
        if step.lead < 0 or not step.lease:
            resume = level
        wins = 1 - wins
    return resume
