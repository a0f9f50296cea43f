# What a searcher gets for each thread. A Cython searcher keeps a pointer to the thread's Meter, calls
# `count_node` for each move that it makes, and gives up as soon as `stopped` says so.

cimport cython
from libc.stdint cimport int64_t

from cython_ext.evaluator cimport Evaluation, Evaluator
from cython_ext.intrinsics cimport acquire_fence, atomic_add, atomic_load, atomic_store
from cython_ext.position cimport Position
from cython_ext.system cimport microseconds
from cython_ext.table cimport TranspositionTable

cdef enum:
    NODES_BETWEEN_POLLS = 1024

cdef struct Budget:  # shared by all threads; times are in microseconds, and 0 is no limit
    int64_t stop
    int64_t clock_start
    int64_t optimum
    int64_t maximum
    int64_t node_limit
    int64_t[8] padding  # `stop` is read at every node, so `nodes` is written in another cache line
    int64_t nodes

cdef struct Meter:  # one thread's count
    Budget* budget
    int64_t nodes
    int64_t shared  # how many of them the budget has been told of
    int64_t next_poll


@cython.final
cdef class _Search:
    cdef Budget budget
    cdef Position position
    cdef tuple root_moves
    cdef object limits
    cdef TranspositionTable table
    cdef Evaluation evaluation
    cdef object workers
    cdef object on_report
    cdef dict reports


@cython.final
cdef class SearchThread:
    cdef Meter meter
    cdef _Search search
    cdef readonly Position root_pos
    cdef readonly list root_moves
    cdef readonly int thread_id
    cdef readonly TranspositionTable table
    cdef readonly Evaluator evaluator
    cdef int64_t[8] padding  # keeps two threads' meters out of one cache line


cdef inline bint stopped(const Meter* meter) noexcept nogil:
    return atomic_load(&meter.budget.stop) != 0

cdef inline int64_t time_spent(const Meter* meter) noexcept nogil:
    # Whoever has read a limit that `set_clock` wrote must also see the start that goes with it.
    acquire_fence()
    return microseconds() - atomic_load(&meter.budget.clock_start)

cdef inline void poll(Meter* meter) noexcept nogil:
    """Add this thread's nodes to the total, and stop the search if it has reached a limit."""
    cdef Budget* budget = meter.budget
    cdef int64_t total = atomic_add(&budget.nodes, meter.nodes - meter.shared)
    cdef int64_t allowed = budget.node_limit - total if budget.node_limit else NODES_BETWEEN_POLLS
    cdef int64_t maximum = atomic_load(&budget.maximum)
    meter.shared = meter.nodes
    # A node takes about a microsecond, so this keeps even the shortest limit to within a tenth.
    cdef int64_t interval = min(16 + maximum // 16, <int64_t>NODES_BETWEEN_POLLS) if maximum else NODES_BETWEEN_POLLS
    meter.next_poll = meter.nodes + min(allowed, interval)
    if allowed <= 0 or (maximum and time_spent(meter) >= maximum):
        atomic_store(&budget.stop, 1)

cdef inline void count_node(Meter* meter) noexcept nogil:
    meter.nodes += 1
    if meter.nodes >= meter.next_poll:
        poll(meter)
