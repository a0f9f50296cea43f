# Selection: which move a job takes from a node, and how long it may stay under that move without asking again.
#
# It comes back when the second move would have overtaken, as in df-UCT, or else when its lease runs out. The lease
# keeps the root fresh: the jobs under a move cannot together hold back more than a share of the results that it has.

from libc.math cimport log, sqrt

from cython_ext.score cimport DRAW
from searchers.tds.uct._descent cimport Descent, Step
from searchers.tds.uct._store cimport Edge, Node, edges_of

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


cdef inline double wins_of(const Edge* edge, double virtual_loss) noexcept nogil:
    """With what the jobs under it are taken to win."""
    if not edge.virtual_loss:
        return edge.tally.wins
    cdef double mean = edge.tally.wins / edge.tally.visits if edge.tally.visits else 0.5
    return edge.tally.wins + (1 - virtual_loss) * mean * edge.virtual_loss


cdef inline Choice choose(const Node* node, double c, double virtual_loss) noexcept nogil:
    """By UCB1, in which each job now under an edge is a virtual loss. The node is not proven."""
    cdef Choice choice = Choice(0, -1, c * sqrt(2 * log(max(node.visits, 1))))
    cdef double visits, wins, gap, ucb, highest = -1
    cdef const Edge* edge
    cdef int i
    for i in range(node.count):
        edge = &edges_of(node)[i]
        visits, wins = edge.tally.visits + edge.virtual_loss, wins_of(edge, virtual_loss)
        # Most edges fall short of the second, and squaring both sides shows it without a root or a division.
        gap = choice.second_ucb * visits - wins
        if (gap > 0 and gap * gap > choice.exploration * choice.exploration * visits) or edge.proof < DRAW:
            continue
        if not visits:
            return Choice(i, UNTRIED, 0)
        ucb = (wins + choice.exploration * sqrt(visits)) / visits
        choice.second_ucb = max(choice.second_ucb, min(ucb, highest))
        if ucb > highest:
            choice.index, highest = i, ucb
    return choice


cdef inline int lease_of(const Edge* edge, double share) noexcept nogil:
    if not share:
        return NO_LEASE
    cdef double playouts = share * edge.tally.visits / (edge.virtual_loss + 1)
    return 1 + <int>min(playouts, LEASE + edge.virtual_loss // JOBS_PER_LEASE_STEP)


cdef inline void set_threshold(Step* step, const Edge* edge, Choice choice, double wins) noexcept nogil:
    cdef double visits = edge.tally.visits + edge.virtual_loss, root = sqrt(visits)
    if not visits:
        step.lead, step.threshold, step.lease = 0, 0, 1
        return
    step.lead = wins + choice.exploration * root - choice.second_ucb * visits + SLACK * sqrt(edge.virtual_loss)
    step.threshold = choice.second_ucb - choice.exploration / (2 * root)


cdef inline int level_to_resume(Descent* job, float wins) noexcept nogil:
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


# With minimax backup, a choice holds while the move's value stays above a threshold, as in Korf and Chickering's
# recursive best-first minimax (1996).

cdef inline void set_least_value(Step* step, const Edge* edge, Choice choice) noexcept nogil:
    step.threshold = choice.second_ucb - choice.exploration / sqrt(edge.tally.visits + edge.virtual_loss + step.lease)


cdef inline bint choices_hold(Descent* job, float value) noexcept nogil:
    """Would the job come this way again, if the last move of its path had this value?"""
    cdef int level
    for level in range(job.depth - 1, -1, -1):
        if value < job.path[level].threshold or job.path[level].lease <= 1:
            return False
        value = 1 - value
    for level in range(job.depth):
        job.path[level].lease -= 1
    return True
