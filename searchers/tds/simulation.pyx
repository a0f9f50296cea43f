"""Many ranks on one core: the searchers' own `Rank` objects, with a queue of events in place of MPI and the clock.

Each rank goes through the rounds of loop.py, and is charged for what it does. Times are in seconds.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, ceil
from libc.stdint cimport int64_t
from libc.stdlib cimport calloc, free

from searchers.tds._jobs cimport Job, Queue, packed_size, pop, push
from searchers.tds._rank cimport Plan, Rank

from searchers.tds import loop
from searchers.tds._store import Store

cdef struct Costs:
    double playout
    double handling  # of a job at one node, going down or up
    double send  # a message
    double receive
    double latency
    double byte
    double poll

cdef struct Event:
    double time
    Job* job  # that arrives; or NULL, when the rank is free to go on
    int rank
    bint opens_message

cdef struct Core:  # a rank, as the simulation sees it
    void* rank
    Queue inbox  # a job's `to` says here whether it is the first of its message
    bint is_playing
    bint is_idle
    double idle_since
    double recall_at
    double playing  # time spent in all
    double handling
    # The last message addressed to it.
    int64_t batch
    double arrival


@cython.final
cdef class Simulation:
    """Each rank has a store of `store_size` bytes, and hears of the search `notice` after rank 0 has written to it."""

    cdef readonly list ranks
    cdef readonly double now
    cdef Costs costs
    cdef Core* cores
    cdef int core_count
    cdef Event* events  # a binary heap
    cdef int event_count
    cdef int64_t batches
    cdef int messages_per_round
    cdef double spin
    cdef double notice

    def __cinit__(self, Plan plan not None, dict costs not None, store_size, double notice, seed):
        self.costs, self.notice = costs, notice
        self.messages_per_round, self.spin = loop.MESSAGES_PER_ROUND, loop.SPIN_SECONDS
        self.ranks = [Rank(plan, number, Store(store_size), seed) for number in range(plan.ranks)]
        self.cores = <Core*>calloc(plan.ranks, sizeof(Core))
        self.events = <Event*>calloc(plan.ranks + plan.jobs, sizeof(Event))
        if not self.cores or not self.events:
            raise MemoryError
        self.core_count = plan.ranks
        cdef int number
        for number, rank in enumerate(self.ranks):
            self.cores[number].rank, self.cores[number].recall_at = <void*>rank, INFINITY
            if number:
                self.schedule(Event(self.told_at(number), NULL, number, False))
        cdef Rank first = self.ranks[0]
        first.set_root()
        cdef double started = (plan.ranks - 1) * self.costs.send + first.searches * self.costs.handling
        self.schedule(Event(self.send_outbox(first, started), NULL, 0, False))

    def __dealloc__(self):
        cdef int i
        for i in range(self.event_count):
            free(self.events[i].job)
        for i in range(self.core_count):
            while self.cores[i].inbox.length:
                free(pop(&self.cores[i].inbox))
        free(self.events)
        free(self.cores)

    def run_until(self, double time):
        cdef int64_t steps = 0
        while self.event_count and self.events[0].time <= time:
            self.step()
            steps += 1
            if not steps % 65536:
                PyErr_CheckSignals()
        self.now = time

    def answer_delay(self):
        """How long from now until rank 0 has finished its round, and can name its move."""
        cdef int i
        for i in range(self.event_count):
            if not self.events[i].job and not self.events[i].rank:
                return self.events[i].time - self.now
        return self.costs.poll

    def gather(self):
        """Call every job home. Returns how long that takes."""
        cdef double began = self.now
        cdef int number
        for number in range(self.core_count):
            self.cores[number].recall_at = self.told_at(number) if number else began
        while (<Rank>self.cores[0].rank).jobs_out:
            self.step()
        return self.now - began

    def loads(self):
        """The time that each rank has spent on playouts, and on jobs and messages."""
        return [(self.cores[number].playing, self.cores[number].handling) for number in range(self.core_count)]

    cdef double told_at(self, int number) noexcept:
        return self.now + number * self.costs.send + self.costs.latency + self.notice

    cdef int step(self) except -1:
        cdef Event event = self.next_event()
        cdef Core* core = &self.cores[event.rank]
        self.now = event.time
        if not event.job:
            return self.go_on(core, <Rank>core.rank)
        event.job.to = event.opens_message
        push(&core.inbox, event.job)
        if core.is_idle:
            core.is_idle = False
            self.schedule(Event(self.wakes_at(core), NULL, event.rank, False))
        return 0

    cdef double wakes_at(self, const Core* core) noexcept:
        cdef double asleep = self.now - core.idle_since - self.spin
        if asleep <= 0 or not self.costs.poll:
            return max(self.now, core.idle_since)
        return self.now - asleep + ceil(asleep / self.costs.poll) * self.costs.poll

    cdef int go_on(self, Core* core, Rank rank) except -1:
        """End the playout in hand, or else make the next round up to the start of its playout."""
        cdef int64_t handled = rank.searches + rank.reports
        cdef double time = self.now
        cdef int messages = 0
        cdef bint was_playing = core.is_playing
        cdef Job* job
        if was_playing:
            rank.play_leaf()
            core.playing += self.costs.playout
        else:
            if time >= core.recall_at and not rank.recalled:
                rank.recall()
            while core.inbox.length and messages + core.inbox.first.to <= self.messages_per_round:
                job = pop(&core.inbox)
                messages += job.to
                time += job.to * self.costs.receive + packed_size(job, job.depth) * self.costs.byte
                job.to = rank.number
                rank.handle(job)
        time = self.send_outbox(rank, time + (rank.searches + rank.reports - handled) * self.costs.handling)
        core.handling += time - self.now
        core.is_playing = not was_playing and messages < self.messages_per_round and rank.leaves.length
        if time > self.now or was_playing or messages or core.is_playing:
            self.schedule(Event(time + core.is_playing * self.costs.playout, NULL, rank.number, False))
        else:
            core.is_idle, core.idle_since = True, time
        return 0

    cdef double send_outbox(self, Rank rank, double time) noexcept:
        """Empty the outbox, from that time on. Returns when the rank has done so."""
        cdef Job* job
        cdef Core* core
        cdef bint opens_message
        self.batches += 1
        while rank.outbox.length:
            job = pop(&rank.outbox)
            core = &self.cores[job.to]
            opens_message = core.batch != self.batches
            if opens_message:
                time += self.costs.send
                core.batch, core.arrival = self.batches, time + self.costs.latency
            time += packed_size(job, job.depth) * self.costs.byte
            self.schedule(Event(core.arrival, job, job.to, opens_message))
        return time

    cdef inline void schedule(self, Event event) noexcept:
        cdef int place = self.event_count
        self.event_count += 1
        while place and self.events[(place - 1) // 2].time > event.time:
            self.events[place] = self.events[(place - 1) // 2]
            place = (place - 1) // 2
        self.events[place] = event

    cdef inline Event next_event(self) noexcept:
        cdef Event* events = self.events
        cdef Event first = events[0]
        cdef int place = 0, child = 1
        self.event_count -= 1
        cdef Event last = events[self.event_count]
        while child < self.event_count:
            child += events[child + 1].time < events[child].time
            if events[child].time >= last.time:
                break
            events[place] = events[child]
            place, child = child, 2 * child + 1
        events[place] = last
        return first
