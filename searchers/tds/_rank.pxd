from libc.stdint cimport int64_t, uint32_t, uint64_t

from cython_ext.intrinsics cimport scale_down
from searchers.tds._batcher cimport Batcher
from searchers.tds._jobs cimport Heap, Job, Queue, allocate, push
from searchers.tds._termination cimport Census, Wave
from searchers.thread cimport Meter


cdef class Rank:
    cdef readonly int number
    cdef readonly int ranks
    cdef readonly uint32_t round
    cdef readonly bint round_is_over  # known to rank 0
    cdef Queue outbox
    cdef Queue own_jobs  # sent to itself
    cdef Heap tasks  # the jobs that wait for `work`
    cdef Batcher batcher
    cdef Census census
    cdef Wave wave
    cdef bint is_crowded
    cdef int crowded_ranks

    # An algorithm sets these.
    cdef int homes  # the first so many ranks
    cdef int job_room  # for a job that grows on its way
    cdef int max_tasks  # with more, the other ranks are asked to pause; 0 is no limit
    cdef int64_t slice  # microseconds of work between two looks at the messages
    cdef readonly double spin  # seconds for which an idle rank polls without sleeping
    cdef Meter* meter
    # It counts what a simulation charges for.
    cdef readonly int64_t steps  # of handling
    cdef readonly int64_t work_done  # playouts or nodes

    # Its handlers own the job that they are given: they send it on, queue it in `tasks`, or free it.
    cdef int handle(self, Job* job) except -1 nogil  # on arrival, so it must be quick
    cdef int work(self, Job* job) except -1 nogil  # when it is the first of the tasks
    cdef void forget_round(self) noexcept nogil

    # For rank 0. Jobs of earlier rounds are dropped wherever they are.
    cdef void begin_round(self) noexcept nogil
    cdef int detect_termination(self) except -1 nogil  # ends the round once no job is left

    # For whatever drives the rank.
    cdef int deliver(self, Job* job) except -1 nogil
    cdef int do_task(self) except -1 nogil
    cdef int settle(self) except -1 nogil  # after anything that may have sent a job


cdef inline int home_of(Rank rank, uint64_t key) noexcept nogil:
    """It goes by the key's low half, as a transposition table goes by the high."""
    return scale_down(key << 32, rank.homes)


cdef inline Job* new_job(Rank rank, int type, int size) except NULL nogil:
    cdef Job* job = allocate(max(size, rank.job_room))
    job.round, job.type, job.size = rank.round, type, size
    return job


cdef inline void send(Rank rank, Job* job, int to) noexcept nogil:
    job.to = to
    rank.census.sent += to != rank.number
    push(&rank.own_jobs if to == rank.number else &rank.outbox, job)


cdef inline bint can_work(Rank rank) noexcept nogil:
    # A crowded rank never pauses, or two could wait for each other.
    return rank.tasks.length and (rank.crowded_ranks <= 0 or rank.is_crowded)
