"""Batching: the jobs for one rank share a message, which costs far more than any of them."""

cimport cython
from libc.stdlib cimport calloc, free

from searchers.tds._jobs cimport Job, free_all, packed_size, pop, push

cdef enum:
    MESSAGE_BYTES = 1 << 16  # a message that has grown to this takes no more jobs


@cython.final
cdef class Batcher:
    def __cinit__(self, int ranks):
        self.by_rank, self.addressed = <Queue*>calloc(ranks, sizeof(Queue)), <int*>calloc(ranks, sizeof(int))
        if not self.by_rank or not self.addressed:
            raise MemoryError

    def __dealloc__(self):
        cdef int i
        for i in range(self.count):
            free_all(&self.by_rank[self.addressed[i]])
        free(self.by_rank)
        free(self.addressed)

    cdef void sort(self, Queue* outbox) noexcept:
        cdef Job* job
        while outbox.length:
            job = pop(outbox)
            if not self.by_rank[job.to].length:
                self.addressed[self.count] = job.to
                self.count += 1
            push(&self.by_rank[job.to], job)

    cdef int next_message(self, Queue* message) noexcept:
        if self.done == self.count:
            self.done = self.count = 0
            return 0
        cdef Queue* waiting = &self.by_rank[self.addressed[self.done]]
        cdef int size = 0
        message.length = 0
        while waiting.length and size < MESSAGE_BYTES:
            size += packed_size(waiting.first)
            push(message, pop(waiting))
        self.done += not waiting.length
        return size
