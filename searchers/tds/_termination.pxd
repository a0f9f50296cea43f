# Termination detection, by Mattern's four counters (1987), for an algorithm in which nothing comes back.
#
# Rank 0 sends a probe down a tree of ranks. Each answers once it is idle, with the jobs that it has sent and received.
# Equal sums prove nothing, as the ranks were counted at different times. But if all that has been sent by this wave
# had been received by the last, then between the two no rank was at work and no job under way.

from libc.limits cimport INT_MAX
from libc.stdint cimport int64_t

from searchers.tds._jobs cimport Job

cdef enum:
    FAN_OUT = 8

cdef struct Census:
    int64_t sent
    int64_t received
    int least  # of some number that the algorithm keeps on each rank

cdef struct CensusJob:
    Job job
    Census census

cdef struct Wave:
    bint is_here
    int answers_due
    Census sum  # of the ranks below this one
    int64_t received_by_last  # known to rank 0


cdef inline Census no_census() noexcept nogil:
    return Census(0, 0, INT_MAX)

cdef inline void add_census(Census* total, const Census* part) noexcept nogil:
    total[0] = Census(total.sent + part.sent, total.received + part.received, min(total.least, part.least))

cdef inline bint shows_termination(Wave* wave) noexcept nogil:
    cdef bint is_over = wave.sum.sent == wave.received_by_last
    wave.received_by_last = wave.sum.received
    return is_over
