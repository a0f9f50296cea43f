"""A child goes to its home, and nothing comes back. The home's table drops it if it has been there by as short a way.

The game's `value` is the estimate of the moves to a goal.
"""

cimport cython
from libc.limits cimport INT_MAX
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from cython_ext.intrinsics cimport prefetch, scale_down
from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.system cimport map_pages, unmap_pages
from searchers.tds._cursor cimport Cursor, replay_path
from searchers.tds._jobs cimport Job, insert
from searchers.tds._rank cimport Rank, home_of, new_job, send
from searchers.tree cimport MAX_TREE_DEPTH, Game

LONGEST_SOLUTION = MAX_TREE_DEPTH

cdef enum:
    VISIT
    SOLUTION  # to rank 0

cdef enum:
    BUCKET_SIZE = 4
    MAX_TASKS = 4096
    SLICE_MICROSECONDS = 300

cdef struct Visit:
    Job job
    uint64_t key
    uint8_t bound
    uint8_t depth
    move_t[MAX_TREE_DEPTH] path

cdef struct Entry:
    uint64_t key
    uint32_t round
    uint32_t depth  # the least at which it was reached, in that round or before


cdef bint is_new(IdaRank rank, const Visit* visit) noexcept nogil:
    """A longer way stays useless in every later round. Of a full bucket, the deepest entry gives way."""
    cdef Entry* bucket = bucket_of(rank, visit.key)
    cdef Entry* entry = bucket
    cdef int i
    for i in range(BUCKET_SIZE):
        if not bucket[i].round or bucket[i].key == visit.key:
            entry = &bucket[i]
            break
        if bucket[i].depth > entry.depth:
            entry = &bucket[i]
    if entry.round and entry.key == visit.key and entry.depth + (entry.round != rank.round) <= visit.depth:
        return False
    entry[0] = Entry(visit.key, rank.round, visit.depth)
    return True


cdef inline Entry* bucket_of(IdaRank rank, uint64_t key) noexcept nogil:
    return rank.entries + BUCKET_SIZE * scale_down(key, rank.buckets)


cdef int post(IdaRank rank, int type, const move_t* path, int depth, int bound) except -1 nogil:
    cdef Visit* visit = <Visit*>new_job(rank, type, sizeof(Visit) - (MAX_TREE_DEPTH - depth) * sizeof(move_t))
    visit.key, visit.bound, visit.depth = rank.game.key(), bound, depth
    memcpy(visit.path, path, depth * sizeof(move_t))
    send(rank, &visit.job, home_of(rank, visit.key) if type == VISIT else 0)
    prefetch(bucket_of(rank, visit.key))
    return 0


cdef int arrive(IdaRank rank, move_t* path, int depth, int bound) except -1 nogil:
    """At the game's position, which the path leads to."""
    cdef int estimate = <int>rank.game.value()
    if depth + estimate > bound:
        rank.census.least = min(rank.census.least, depth + estimate)
    elif not estimate:
        post(rank, SOLUTION, path, depth, bound)
    elif bound - depth <= rank.local_plies:
        expand(rank, path, depth, bound)
    else:
        post(rank, VISIT, path, depth, bound)
    return 0


cdef int expand(IdaRank rank, move_t* path, int depth, int bound) except -1 nogil:
    cdef move_t[MAX_MOVES] moves
    cdef int i
    for i in range(rank.game.moves(moves)):
        path[depth] = moves[i]
        rank.game.play(moves[i])
        rank.work_done += 1
        arrive(rank, path, depth + 1, bound)
        rank.game.undo()
    return 0


@cython.final
cdef class IdaRank(Rank):
    """The last `local_plies` of a line are searched on the spot. Raises MemoryError if the table cannot be had."""

    cdef Cursor cursor
    cdef Game game
    cdef Entry* entries
    cdef uint64_t buckets
    cdef int local_plies
    cdef readonly tuple solution

    def __init__(self, Cursor cursor not None, int number, int ranks, table_bytes, int local_plies):
        super().__init__(number, ranks)
        self.cursor, self.game, self.meter, self.local_plies = cursor, cursor.game, cursor.game.meter, local_plies
        self.max_tasks, self.slice = MAX_TASKS, max(self.slice, SLICE_MICROSECONDS)
        self.buckets = max(1, table_bytes // (BUCKET_SIZE * sizeof(Entry)))
        self.entries = <Entry*>map_pages(self.buckets * BUCKET_SIZE * sizeof(Entry))
        if not self.entries:
            raise MemoryError(f"{table_bytes >> 20} MB of memory cannot be had")

    def __dealloc__(self):
        unmap_pages(self.entries, self.buckets * BUCKET_SIZE * sizeof(Entry))

    cdef int handle(self, Job* job) except -1 nogil:
        cdef Visit* visit = <Visit*>job
        self.steps += 1
        if job.type == VISIT and is_new(self, visit):
            # The deepest first, which keeps the queues short.
            return insert(&self.tasks, -visit.depth, job)
        if job.type == SOLUTION and not self.round_is_over:
            with gil:
                self.solution = tuple([self.game.describe(move) for move in visit.path[:visit.depth]])
            self.round_is_over = True
        free(job)
        return 0

    cdef int work(self, Job* job) except -1 nogil:
        cdef Visit* visit = <Visit*>job
        cdef move_t[MAX_TREE_DEPTH + 1] path
        cdef int depth = visit.depth, bound = visit.bound
        memcpy(path, visit.path, depth * sizeof(move_t))
        free(job)
        replay_path(self.cursor, path, sizeof(move_t), depth)
        return expand(self, path, depth, bound)

    def work_for(self, *arguments):
        has_work = Rank.work_for(self, *arguments)
        self.game.raise_if_failed()
        return has_work

    def start_round(self, int bound):
        """For rank 0."""
        cdef move_t[MAX_TREE_DEPTH + 1] path
        self.begin_round()
        replay_path(self.cursor, path, sizeof(move_t), 0)
        arrive(self, path, 0, bound)
        self.game.raise_if_failed()
        self.settle()
        if not self.round_is_over:
            self.detect_termination()

    @property
    def next_bound(self):
        """After a round without a solution. None if it has cut no line short, so that there is none."""
        return None if self.census.least == INT_MAX else self.census.least
