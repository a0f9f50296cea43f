# A job: one line of search, which moves from rank to rank with all that it needs to know.

from libc.stdint cimport int16_t, int64_t, uint8_t, uint16_t, uint64_t

from cython_ext.pieces cimport move_t
from searchers.tree cimport MAX_TREE_DEPTH

cdef enum JobType:
    SEARCH  # to the home of the position that the path leads to, and on down
    PLAY  # a leaf, for any rank that has time
    REPORT  # to the home of the path's last node, and on up
    PV_QUERY  # down the most visited moves, to find the principal variation
    PV_REPLY  # on its way back to the root with that

cdef struct Tally:
    int64_t visits
    double wins

cdef struct Step:  # of the path: a node, the move taken from it, and for how long that choice holds
    uint64_t key
    float lead  # over the second move, in wins
    float threshold  # what a playout must win to keep that lead
    uint16_t lease  # playouts left
    uint16_t index  # of the edge
    move_t move

cdef struct Job:
    Job* next  # in a queue
    int to  # a rank
    # What is sent begins here, and ends with the last step in use.
    Tally results  # for the last move of the path
    int16_t proof  # likewise: a score, or NO_SCORE
    uint8_t type
    uint8_t depth
    uint8_t resume  # the level at which a report turns into a search again
    uint8_t refusals  # of a leaf, by busy ranks
    Step[MAX_TREE_DEPTH] path

cdef struct Queue:
    Job* first
    Job* last
    int length


cdef inline char* packed(const Job* job) noexcept nogil:
    return <char*>&job.results

cdef inline int packed_size(const Job* job, int depth) noexcept nogil:
    return <char*>&job.path[depth] - packed(job)


cdef inline void push(Queue* queue, Job* job) noexcept nogil:
    job.next = NULL
    if queue.length:
        queue.last.next = job
    else:
        queue.first = job
    queue.last = job
    queue.length += 1

cdef inline Job* pop(Queue* queue) noexcept nogil:
    cdef Job* job = queue.first
    queue.first = job.next
    queue.length -= 1
    return job
