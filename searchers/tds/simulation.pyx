"""Many ranks on one core: an algorithm's own `Rank` objects, with a queue of events in place of MPI and the clock.

Each rank goes through the steps of loop.py, and is charged for what it does. Times are in seconds.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, ceil
from libc.stdint cimport int64_t
from libc.stdlib cimport calloc, free

from searchers.tds._batcher cimport Batcher
from searchers.tds._jobs cimport Heap, Job, Queue, free_all, insert, packed_size, pop, push, take_first
from searchers.tds._rank cimport Rank, can_work

from searchers.tds import loop

cdef struct Costs:
    double playout  # a unit of `Rank.work_done`
    double handling  # one of `Rank.steps`
    double send  # a message
    double receive
    double latency
    double byte
    double poll

cdef struct Core:  # a rank, as the simulation sees it
    void* rank
    Job alarm  # the event at which the rank goes on; any other is a message, as a chain of jobs
    Queue inbox  # a job's `to` says here whether it is the first of its message
    bint is_idle
    double free_at
    double charged  # for steps and work so far


@cython.final
cdef class Simulation:
    """Rank 0 first writes to each of the others, which hears of the search `notice` later. Between runs, the caller may
    call rank 0.
    """

    cdef readonly double now
    cdef tuple ranks
    cdef Costs costs
    cdef Core* cores
    cdef int core_count
    cdef Heap events
    cdef Batcher batcher
    cdef int messages_per_step
    cdef double spin

    def __cinit__(self, ranks, dict costs not None, double notice):
        self.ranks, self.costs, self.batcher = tuple(ranks), costs, Batcher(len(ranks))
        self.messages_per_step, self.spin = loop.MESSAGES_PER_STEP, ranks[0].spin
        self.cores = <Core*>calloc(len(ranks), sizeof(Core))
        if not self.cores:
            raise MemoryError
        self.core_count = len(ranks)
        cdef Rank rank
        cdef Core* core
        for number, rank in enumerate(self.ranks):
            if (rank.number, rank.ranks) != (number, self.core_count):
                raise ValueError("a simulation takes all the ranks of one search, in order")
            core = &self.cores[rank.number]
            core.rank, core.alarm.to = <void*>rank, number
            core.free_at = (number or self.core_count - 1) * self.costs.send
            core.free_at += self.costs.latency + notice if number else 0
            insert(&self.events, core.free_at, &core.alarm)

    def __dealloc__(self):
        cdef int i
        cdef Job* job
        while self.events.length:
            job = take_first(&self.events)
            if job != &self.cores[job.to].alarm:
                self.arrive(job)
        for i in range(self.core_count):
            free_all(&self.cores[i].inbox)
        free(self.events.items)
        free(self.cores)

    def run_until(self, double time):
        self.run(time, False)
        self.now = time

    def finish_round(self):
        """False if the ranks have nothing left to do, though the round is not over."""
        self.run(INFINITY, True)
        return (<Rank>self.cores[0].rank).round_is_over

    def answer_delay(self):
        """How long from now until rank 0 has finished its step, and can name its move."""
        return self.costs.poll if self.cores[0].is_idle else max(0, self.cores[0].free_at - self.now)

    cdef int run(self, double until, bint ends_with_round) except -1:
        cdef Rank first = <Rank>self.cores[0].rank
        cdef int64_t events = 0
        cdef Job* job
        cdef Core* core
        self.wake(&self.cores[0])
        while self.events.length and self.events.items[0].priority <= until:
            if ends_with_round and first.round_is_over:
                break
            self.now = self.events.items[0].priority
            job = take_first(&self.events)
            core = &self.cores[job.to]
            if job == &core.alarm:
                self.step(core, <Rank>core.rank)
            else:
                self.arrive(job)
                self.wake(core)
            events += 1
            if not events % 1024:
                PyErr_CheckSignals()
        return 0

    cdef void arrive(self, Job* job) noexcept:
        cdef Queue* inbox = &self.cores[job.to].inbox
        cdef Job* following
        cdef bint is_first = True
        while job:
            following, job.to, is_first = job.next, is_first, False
            push(inbox, job)
            job = following

    cdef int wake(self, Core* core) except -1:
        if not core.is_idle:
            return 0
        cdef double asleep = self.now - core.free_at - self.spin
        if asleep <= 0 or not self.costs.poll:
            core.free_at = max(self.now, core.free_at)
        else:
            core.free_at = self.now - asleep + ceil(asleep / self.costs.poll) * self.costs.poll
        core.is_idle = False
        return insert(&self.events, core.free_at, &core.alarm)

    cdef int step(self, Core* core, Rank rank) except -1:
        """All of it happens at once, and what it sends leaves when it would have."""
        cdef int messages = 0
        cdef Job* job
        while core.inbox.length and messages + core.inbox.first.to <= self.messages_per_step:
            job = pop(&core.inbox)
            messages += job.to
            core.free_at += job.to * self.costs.receive + packed_size(job) * self.costs.byte
            rank.deliver(job)
        self.send_outbox(core, rank)
        cdef bint works = messages < self.messages_per_step and not rank.round_is_over and can_work(rank)
        # A rank on its own has no messages to look at, and is read after every task.
        cdef double slice_end = core.charged + (rank.slice * 1e-6 if rank.ranks > 1 else 0)
        if works:
            rank.do_task()
            while can_work(rank) and not rank.round_is_over and self.cost_of(rank) < slice_end:
                rank.do_task()
            self.send_outbox(core, rank)
        core.is_idle = not (works or core.inbox.length)
        return 0 if core.is_idle else insert(&self.events, core.free_at, &core.alarm)

    cdef inline double cost_of(self, Rank rank) noexcept:
        return rank.steps * self.costs.handling + rank.work_done * self.costs.playout

    cdef int send_outbox(self, Core* core, Rank rank) except -1:
        cdef Queue message
        cdef int size
        core.free_at += self.cost_of(rank) - core.charged
        core.charged = self.cost_of(rank)
        self.batcher.sort(&rank.outbox)
        while size := self.batcher.next_message(&message):
            core.free_at += self.costs.send + size * self.costs.byte
            insert(&self.events, core.free_at + self.costs.latency, message.first)
        return 0
