cimport cython
from libc.stdint cimport int64_t, uint64_t

from cython_ext.pieces cimport move_t
from searchers.tds._jobs cimport Job, Queue
from searchers.tds._store cimport Store
from searchers.tree cimport MAX_TREE_DEPTH, Game, Parts


@cython.final
cdef class Plan:
    cdef Game game
    cdef Parts parts
    cdef bint leases
    cdef int64_t playout_microseconds
    cdef uint64_t root_key
    cdef readonly int ranks
    cdef readonly int jobs
    # The moves that lead from the root to where the game stands.
    cdef int depth
    cdef move_t[MAX_TREE_DEPTH] line


@cython.final
cdef class Rank:
    cdef Plan plan
    cdef readonly Store store
    cdef int number
    cdef uint64_t seed
    cdef bint recalled
    cdef Queue leaves  # that wait for a playout
    cdef Queue outbox
    cdef Queue pv_replies
    cdef Queue spare
    cdef readonly int jobs_out  # known at the root's home
    cdef readonly int deepest
    cdef readonly int64_t searches
    cdef readonly int64_t reports
    cdef readonly int64_t playouts
    cdef readonly double wins  # of this rank's playouts, for the side to move at the root

    cdef Job* new_job(self) except NULL
    # Each takes a job as far as it can go on this rank, and leaves it in one of the queues.
    cdef void handle(self, Job* job) noexcept nogil
    cdef void play_leaf(self) noexcept nogil
