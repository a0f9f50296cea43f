# A job: a piece of search that moves from rank to rank with all that it needs to know. And two kinds of queue.

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.stdlib cimport free, malloc, realloc

cdef enum:  # the runtime's own types of job; an algorithm numbers its own from 0
    PROBE = 252
    CENSUS
    PAUSE
    RESUME

cdef struct Job:  # the first member of each algorithm's struct
    Job* next  # in a queue
    int to  # a rank
    # What is sent begins here.
    uint32_t round
    uint16_t size  # of the whole struct, as far as it is in use
    uint8_t type

cdef struct Queue:
    Job* first
    Job* last
    int length

cdef struct Ranked:
    double priority
    Job* job

cdef struct Heap:  # the lowest priority comes first
    Ranked* items
    int length
    int room


cdef inline Job* allocate(size_t size) except NULL nogil:
    cdef Job* job = <Job*>malloc(size)
    if not job:
        with gil:
            raise MemoryError("no memory for a job")
    return job

cdef inline char* packed(const Job* job) noexcept nogil:
    return <char*>&job.round

cdef inline int packed_size(const Job* job) noexcept nogil:
    return <char*>job + job.size - packed(job)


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

cdef inline void free_all(Queue* queue) noexcept nogil:
    while queue.length:
        free(pop(queue))


cdef inline int insert(Heap* heap, double priority, Job* job) except -1 nogil:
    cdef Ranked* items = heap.items
    cdef int place = heap.length
    if place == heap.room:
        items = <Ranked*>realloc(items, (2 * place + 4) * sizeof(Ranked))
        if not items:
            with gil:
                raise MemoryError("no memory for a job")
        heap.items, heap.room = items, 2 * place + 4
    heap.length += 1
    while place and items[(place - 1) // 2].priority > priority:
        items[place] = items[(place - 1) // 2]
        place = (place - 1) // 2
    items[place] = Ranked(priority, job)
    return 0

cdef inline Job* take_first(Heap* heap) noexcept nogil:
    cdef Ranked* items = heap.items
    cdef Job* first = items[0].job
    cdef int place = 0, child = 1
    heap.length -= 1
    cdef Ranked last = items[heap.length]
    while child < heap.length:
        child += items[child + 1].priority < items[child].priority
        if items[child].priority >= last.priority:
            break
        items[place] = items[child]
        place, child = child, 2 * child + 1
    items[place] = last
    return first
