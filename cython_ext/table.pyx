"""The transposition table's memory, and its Python interface."""

cimport cython
from libc.string cimport memset

from cython_ext.position cimport Move, wrap_move
from cython_ext.score cimport MATE, NO_SCORE
from cython_ext.system cimport map_pages, physical_memory, unmap_pages

import warnings
from collections import namedtuple

TableEntry = namedtuple("TableEntry", ["move", "score", "depth", "bound"], module=__name__)

_BOUNDS = (None, "upper", "lower", "exact")


cdef inline uint64_t full_size(TranspositionTable table) noexcept nogil:
    """In clusters. `table.table.size` of them are in use."""
    return (<uint64_t>table.megabytes << 20) // table.parts // sizeof(Cluster)


def use_part(TranspositionTable table not None, megabytes):
    """Between searches: use only the first `megabytes`, or all if None.

    A new size loses what is stored. So a part that holds something only grows: to over twice its size, or to the whole.
    """
    cdef uint64_t size = full_size(table)
    if megabytes is not None:
        size = min(size, max(1, (megabytes << 20) // sizeof(Cluster)))
    if not table.used or size > 2 * table.table.size or size == full_size(table):
        table.table.size = size


@cython.final
cdef class TranspositionTable:
    """Raises MemoryError when `megabytes` cannot be had. It takes one of `parts`, and leaves the rest to a tree."""

    def __cinit__(self, megabytes, int parts=1):
        if megabytes < 1 or not 1 <= parts <= 64:
            raise ValueError("a table needs at least 1 MB, in 1 to 64 parts")
        # The system may promise more than it has, and then kill the process that uses it.
        if megabytes << 20 < physical_memory():
            self.megabytes, self.parts = megabytes, parts
            self.table.size = full_size(self)
            self.table.clusters = <Cluster*>map_pages(self.table.size * sizeof(Cluster))
        if not self.table.clusters:
            raise MemoryError(f"{megabytes} MB of memory cannot be had")
        # Touch every page now, and not while the clock runs.
        self.used = True
        self.clear()

    def __dealloc__(self):
        # Giving back gigabytes takes long enough to cost another thread its move.
        if self.table.clusters:
            with nogil:
                unmap_pages(self.table.clusters, full_size(self) * sizeof(Cluster))

    def clear(self):
        if self.used:
            with nogil:
                memset(self.table.clusters, 0, self.table.size * sizeof(Cluster))
        self.used = False
        self.table.size, self.table.age = full_size(self), 0

    def new_search(self):
        """Age what is stored, so that it gives way first."""
        self.used = True
        self.table.age += AGE_STEP

    def hashfull(self):
        """How many entries in a thousand the current search has written."""
        cdef int i, written = 0
        cdef Entry entry
        for i in range(1000):
            entry = unpack(self.table.clusters[i // CLUSTER_SIZE].data[i % CLUSTER_SIZE])
            written += entry.stored_depth and not searches_since(&self.table, entry)
        return written * self.table.size // full_size(self)

    def probe(self, uint64_t key):
        """What is stored for a position's key, or None. Check that the move is legal before playing it."""
        cdef Entry entry
        cdef Slot slot
        if not probe(&self.table, key, &entry, &slot) or bound_of(entry) == NO_BOUND:
            return None
        move = wrap_move(entry.move) if entry.move else None
        return TableEntry(move, entry.score, depth_of(entry), _BOUNDS[bound_of(entry)])

    def store(self, uint64_t key, Move move, score, depth, bound="exact"):
        if not -MATE <= score <= MATE or not 0 <= depth <= 250 or bound is None or bound not in _BOUNDS:
            raise ValueError("an entry has a score within 32000, a depth from 0 to 250, and a bound's name")
        if score % 1 or depth % 1:
            warnings.warn("the table holds whole numbers, so the fraction of a score or a depth is lost", stacklevel=1)
        cdef int points = int(score), plies = int(depth)
        cdef Entry entry
        cdef Slot slot
        self.used = True
        probe(&self.table, key, &entry, &slot)
        store(&self.table, &slot, key, 0 if move is None else move.code, points, NO_SCORE, plies, _BOUNDS.index(bound))
