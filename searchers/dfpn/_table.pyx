"""Storing in the proof table, and what gives way when it is full."""

cimport cython
from libc.string cimport memcpy, memset

from cython_ext.system cimport map_pages, physical_memory, unmap_pages

cdef enum:
    FIRST_SIZE = 256
    GROWTH = 3
    LOAD = 7  # entries a bucket, at which it grows
    SAMPLE = 50  # buckets, for a thousand slots


@cython.final
cdef class ProofTable:
    """Raises MemoryError when `length` bytes cannot be had."""

    def __cinit__(self, length):
        cdef size_t each = sizeof(Bucket) + BUCKET_SIZE * sizeof(Entry) + REPETITIONS_PER_BUCKET * sizeof(int64_t)
        if length < SAMPLE * each:
            raise ValueError(f"a proof table needs {SAMPLE * each} bytes at least")
        if length < physical_memory():
            self.length = length
            self.table.buckets = <Bucket*>map_pages(self.length)
        if not self.table.buckets:
            raise MemoryError(f"{length >> 20} MB of memory cannot be had")
        self.table.full_size = self.length // each
        self.table.entries = <Entry*>(self.table.buckets + self.table.full_size)
        self.table.repetitions = <int64_t*>(self.table.entries + self.table.full_size * BUCKET_SIZE)
        resize(&self.table, FIRST_SIZE)

    def __dealloc__(self):
        with nogil:
            unmap_pages(self.table.buckets, self.length)

    def reset(self, bint shared):
        """Before each problem: entries know neither who attacks nor what the defender holds."""
        self.table.shared, self.table.size = shared, 0
        with nogil:
            # It could not grow under several threads.
            resize(&self.table, self.table.full_size if shared else FIRST_SIZE)

    def hashfull(self):
        cdef int i, vacant = 0
        for i in range(SAMPLE):
            vacant += count_ones(slots_tagged(&self.table.buckets[i], 0))
        return (1000 - vacant) * self.table.size // self.table.full_size


cdef void resize(Table* table, uint64_t size) noexcept nogil:
    size = min(size, table.full_size)
    memset(table.buckets + table.size, 0, (size - table.size) * sizeof(Bucket))
    memset(table.repetitions, 0, size * REPETITIONS_PER_BUCKET * sizeof(int64_t))
    table.until_growth = (size - table.size) * LOAD
    table.size = size


cdef void grow(Table* table) noexcept nogil:
    """Every entry's home moves up, so the entries can move in place, from the top down."""
    cdef uint64_t index = table.size
    cdef Entry[BUCKET_SIZE] entries
    cdef Bucket bucket
    cdef int slot
    resize(table, table.size * GROWTH)
    while index:
        index -= 1
        bucket = table.buckets[index]
        memcpy(entries, &table.entries[index * BUCKET_SIZE], sizeof(entries))
        memset(&table.buckets[index], 0, sizeof(Bucket))
        for slot in range(BUCKET_SIZE):
            if bucket.tag[slot]:
                place(table, &entries[slot], bucket.work[slot])


cdef inline bint outdates(const Entry* new, const Entry* old) noexcept nogil:
    if new.state == OPEN:
        return old.state == OPEN and old.hand == new.hand
    if new.state == PROVEN:
        return hand_covers(old.hand, new.hand) and (old.state == OPEN or old.state == PROVEN and old.plies >= new.plies)
    return hand_covers(new.hand, old.hand) and (old.state == OPEN or old.state == DISPROVEN and old.plies <= new.plies)


cdef inline int least_searched(const Bucket* bucket, uint32_t slots, uint64_t tie_break) noexcept nogil:
    """Ties are broken at random, or else one slot would take every newcomer and lose it to the next."""
    cdef int i, slot, least = -1, start = tie_break % BUCKET_SIZE
    for i in range(start, start + BUCKET_SIZE):
        slot = i if i < BUCKET_SIZE else i - BUCKET_SIZE
        if slots >> slot & 1 and (least < 0 or bucket.work[slot] < bucket.work[least]):
            least = slot
    return least


cdef void store(Table* table, const Entry* entry, int work) noexcept nogil:
    if place(table, entry, work) and table.size < table.full_size:
        table.until_growth -= 1
        if not table.until_growth:
            grow(table)


cdef bint place(const Table* table, const Entry* entry, int work) noexcept nogil:
    """Replaces what the entry outdates. If it is new, it takes a vacant place or that of the least searched."""
    cdef uint64_t index, home = home_of(table, entry.board_key)
    cdef uint16_t tag = tag_of(entry.board_key)
    cdef uint32_t slots, rest, vacant
    cdef Entry new = entry[0]
    cdef Entry* entries
    cdef Bucket* bucket
    cdef int slot, taken
    cdef bint overflows, is_new
    for index in range(home, home + MAX_BUCKETS):
        bucket, entries, taken = &table.buckets[index], &table.entries[index * BUCKET_SIZE], -1
        lock(table, bucket)
        slots = rest = slots_tagged(bucket, tag)
        overflows = count_ones(slots) >= OVERFLOW_COUNT
        while rest:
            slot = trailing_zeros(rest)
            rest &= rest - 1
            if entries[slot].board_key == new.board_key and outdates(&new, &entries[slot]):
                work = max(work, bucket.work[slot])
                if new.state == OPEN:
                    new.plies = min(new.plies, entries[slot].plies)
                    new.flag |= entries[slot].flag
                # A gap in a bucket that overflows would hide the buckets behind it.
                if taken >= 0 and not overflows:
                    bucket.tag[taken] = 0
                taken = slot
        is_new = taken < 0
        if is_new and not overflows:
            vacant = slots_tagged(bucket, 0)
            taken = trailing_zeros(vacant) if vacant else least_searched(bucket, ~0, new.board_key >> 16 & 0xFFFF)
        elif is_new and index == home + MAX_BUCKETS - 1:
            taken = least_searched(bucket, slots, new.hand)
        if taken >= 0:
            entries[taken], bucket.tag[taken], bucket.work[taken] = new, tag, work
        unlock(table, bucket)
        if taken >= 0:
            return is_new
