"""The runtime: one rank's jobs, from message to handler to message. An algorithm subclasses `Rank`.

Nothing here knows how messages travel, or relies on their order: MPI, the simulation and the tests all empty the same
outbox.
"""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdlib cimport free
from libc.string cimport memcpy

cimport cython_ext.system as system
from searchers.tds._jobs cimport CENSUS, PAUSE, PROBE, RESUME, free_all, packed, packed_size, pop, take_first
from searchers.tds._termination cimport FAN_OUT, CensusJob, add_census, no_census, shows_termination
from searchers.thread cimport stopped

cdef enum:
    SLICE_MICROSECONDS = 50
    SLICE_MICROSECONDS_ALONE = 2000


cdef void enter_round(Rank rank, uint32_t round) noexcept nogil:
    cdef int i
    for i in range(rank.tasks.length):
        free(rank.tasks.items[i].job)
    rank.tasks.length = 0
    rank.round, rank.round_is_over, rank.is_crowded, rank.crowded_ranks = round, False, False, 0
    rank.census, rank.wave = no_census(), Wave(False, 0, no_census(), -1)


cdef Job* signal(Rank rank, int type, int to, int size) except NULL nogil:
    """Send one of the runtime's own jobs, which no census counts."""
    cdef Job* job = new_job(rank, type, size)
    job.to = to
    push(&rank.outbox, job)
    return job


cdef int pass_probe_on(Rank rank) except -1 nogil:
    cdef int below
    rank.wave.is_here, rank.wave.sum = True, no_census()
    for below in range(FAN_OUT * rank.number + 1, min(FAN_OUT * (rank.number + 1) + 1, rank.ranks)):
        signal(rank, PROBE, below, sizeof(Job))
        rank.wave.answers_due += 1
    return 0


cdef int answer_probe(Rank rank) except -1 nogil:
    rank.wave.is_here = False
    add_census(&rank.wave.sum, &rank.census)
    if rank.number:
        (<CensusJob*>signal(rank, CENSUS, (rank.number - 1) // FAN_OUT, sizeof(CensusJob))).census = rank.wave.sum
    elif shows_termination(&rank.wave):
        rank.round_is_over, rank.census.least = True, rank.wave.sum.least
    else:
        pass_probe_on(rank)
    return 0


cdef int control_flow(Rank rank) except -1 nogil:
    """Jobs would pile up without end at a rank that is slower than the others."""
    cdef int other
    if rank.is_crowded != (rank.tasks.length > rank.max_tasks >> rank.is_crowded):
        rank.is_crowded = not rank.is_crowded
        for other in range(rank.ranks):
            if other != rank.number:
                signal(rank, PAUSE if rank.is_crowded else RESUME, other, sizeof(Job))
    return 0


cdef class Rank:
    """One rank's part in one search."""

    def __init__(self, int number, int ranks):
        if not 0 <= number < ranks:
            raise ValueError(f"there is no rank {number} of {ranks}")
        self.number, self.ranks, self.homes = number, ranks, ranks
        self.slice = SLICE_MICROSECONDS if ranks > 1 else SLICE_MICROSECONDS_ALONE
        self.spin = 0.0002
        enter_round(self, 0)

    def __dealloc__(self):
        enter_round(self, 0)
        free(self.tasks.items)
        free_all(&self.own_jobs)
        free_all(&self.outbox)

    cdef int handle(self, Job* job) except -1 nogil:
        free(job)
        return 0

    cdef int work(self, Job* job) except -1 nogil:
        free(job)
        return 0

    cdef void forget_round(self) noexcept nogil:
        pass

    cdef void begin_round(self) noexcept nogil:
        enter_round(self, self.round + 1)
        self.forget_round()

    cdef int detect_termination(self) except -1 nogil:
        pass_probe_on(self)
        return self.settle()

    cdef int deliver(self, Job* job) except -1 nogil:
        if job.round > self.round:
            enter_round(self, job.round)
            self.forget_round()
        if job.round < self.round:
            free(job)
            return 0
        if job.type < PROBE:
            self.census.received += 1
            push(&self.own_jobs, job)
            return self.settle()
        if job.type == PROBE:
            pass_probe_on(self)
        elif job.type == CENSUS:
            add_census(&self.wave.sum, &(<CensusJob*>job).census)
            self.wave.answers_due -= 1
        else:
            self.crowded_ranks += 1 if job.type == PAUSE else -1
        free(job)
        return self.settle()

    cdef int do_task(self) except -1 nogil:
        self.work(take_first(&self.tasks))
        return self.settle()

    cdef int settle(self) except -1 nogil:
        while self.own_jobs.length:
            self.handle(pop(&self.own_jobs))
        while self.wave.is_here and not self.wave.answers_due and not self.tasks.length:
            answer_probe(self)
        return control_flow(self) if self.max_tasks else 0

    @property
    def nodes(self):
        """Moves made by this rank."""
        return self.meter.nodes

    def receive(self, const unsigned char[::1] message not None):
        cdef Job header
        cdef Job* job
        cdef Py_ssize_t start = 0, header_size = <char*>(&header + 1) - packed(&header)
        while start < message.shape[0]:
            header.size = 0
            if start + header_size <= message.shape[0]:
                memcpy(packed(&header), &message[start], header_size)
            if header.size < sizeof(Job) or start + packed_size(&header) > message.shape[0]:
                raise ValueError("a message is cut short")
            job = new_job(self, header.type, header.size)
            memcpy(packed(job), &message[start], packed_size(&header))
            start += packed_size(&header)
            self.deliver(job)

    def messages(self):
        """Empty the outbox into (rank, message) pairs."""
        cdef list messages = []
        cdef Queue jobs
        cdef char* end
        cdef int size
        if not self.outbox.length:
            return messages
        if self.batcher is None:
            self.batcher = Batcher(self.ranks)
        self.batcher.sort(&self.outbox)
        while size := self.batcher.next_message(&jobs):
            message = PyBytes_FromStringAndSize(NULL, size)
            messages.append((jobs.first.to, message))
            end = PyBytes_AS_STRING(message)
            while jobs.length:
                memcpy(end, packed(jobs.first), packed_size(jobs.first))
                end += packed_size(jobs.first)
                free(pop(&jobs))
        return messages

    def work_for(self, microseconds=None, int64_t last_node=1 << 62):
        """At least one task; by default, a slice. Returns False if there is none, and lets another have the core."""
        cdef int64_t deadline = system.microseconds() + (self.slice if microseconds is None else microseconds)
        cdef bint has_work = can_work(self)
        with nogil:
            if not has_work:
                system.yield_core()
            while can_work(self):
                self.do_task()
                if self.round_is_over or stopped(self.meter) or self.meter.nodes >= last_node:
                    break
                if system.microseconds() >= deadline:
                    break
        return has_work
