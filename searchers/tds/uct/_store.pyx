"""Finding a node by its key, and making room for it."""

cimport cython
from libc.string cimport memcpy, memset

from cython_ext.intrinsics cimport scale_down
from cython_ext.score cimport NO_SCORE
from cython_ext.system cimport map_pages, unmap_pages

cdef enum:
    MIN_BYTES = 1 << 15  # with room for any root
    BYTES_PER_SLOT = 64  # in all, with both tables; the smallest node takes 64, so a quarter of the slots stays empty


cdef inline size_t bytes_of(int edges) noexcept nogil:
    return sizeof(Node) + edges * sizeof(Edge)


cdef inline Node* node_in(Store store, const Slot* slot) noexcept nogil:
    return <Node*>&store.arena[slot.place]


cdef inline Slot* slots_of(Store store, uint16_t stamp) noexcept nogil:
    return store.slots + stamp % 2 * store.slot_count


cdef inline Slot* slot_for(Store store, uint64_t key, uint16_t stamp) noexcept nogil:
    """The key's slot in that search, or the empty one that it would get."""
    cdef uint64_t number = scale_down(key, store.slot_count)
    cdef Slot* slots = slots_of(store, stamp)
    cdef Slot* slot = &slots[number]
    while slot.stamp == stamp and not (slot.check == <uint16_t>key and node_in(store, slot).key == key):
        number = number + 1 if number + 1 < store.slot_count else 0
        slot = &slots[number]
    return slot


cdef inline uint32_t take_place(Store store, int room) noexcept nogil:
    """0 if there is none."""
    cdef uint32_t place = store.vacated[room]
    cdef uint64_t words = bytes_of(room) // sizeof(uint64_t)
    if place:
        store.vacated[room] = store.arena[place]
    elif store.used + words < store.arena_size:
        place = store.used if store.stamp % 2 else store.arena_size - store.used - words
        store.used += words
        if store.used + store.used_before > store.arena_size:
            store.used_before = 0
    return place


@cython.final
cdef class Store:
    """Takes `size` bytes, page by page as they are first used."""

    def __cinit__(self, size):
        self.size = max(MIN_BYTES, min(size, 1 << 35))
        self.slots = <Slot*>map_pages(self.size)
        if not self.slots:
            raise MemoryError("no memory for the tree")
        self.slot_count = self.size // BYTES_PER_SLOT
        self.arena = <uint64_t*>(self.slots + 2 * self.slot_count)
        self.arena_size = self.size // sizeof(uint64_t) - 2 * self.slot_count

    def __dealloc__(self):
        with nogil:
            unmap_pages(self.slots, self.size)

    def audit(self):
        """The virtual losses on all edges, and the results that all nodes hold. A full gathering leaves none."""
        cdef int64_t virtual_loss = 0, held = 0
        cdef uint64_t number
        cdef Node* node
        cdef int i
        for number in range(self.slot_count):
            if self.used and slots_of(self, self.stamp)[number].stamp == self.stamp:
                node = node_in(self, &slots_of(self, self.stamp)[number])
                held += node.held.visits
                for i in range(node.count):
                    virtual_loss += abs(edges_of(node)[i].virtual_loss)
        return virtual_loss, held

    def clear(self):
        """The next search inherits nothing."""
        self.used = 0

    cdef void begin_search(self) noexcept nogil:
        self.stamp, self.used_before = self.stamp + 1, self.used
        if not self.stamp:
            memset(self.slots, 0, 2 * self.slot_count * sizeof(Slot))
            self.stamp, self.used_before = 1, 0
        memset(self.vacated, 0, sizeof(self.vacated))
        self.used, self.nodes = 1, 0

    cdef Node* find(self, uint64_t key) noexcept nogil:
        cdef Slot* slot = slot_for(self, key, self.stamp)
        return node_in(self, slot) if slot.stamp == self.stamp else NULL

    cdef Node* inherit(self, uint64_t key) noexcept nogil:
        # The copy must not be made where the original lies.
        if not self.used_before or self.used + self.used_before + bytes_of(MAX_MOVES) // 8 > self.arena_size:
            return NULL
        cdef Slot* slot = slot_for(self, key, self.stamp - 1)
        if slot.stamp != self.stamp - 1:
            return NULL
        cdef Node* old = node_in(self, slot)
        cdef Node* node = <Node*>memcpy(self.add(key, old.moves, old.room), old, bytes_of(old.count))
        cdef int i
        # The jobs that were under it have been dropped.
        for i in range(node.count):
            node.visits -= edges_of(node)[i].virtual_loss
            edges_of(node)[i].virtual_loss = 0
        return node

    cdef Node* add(self, uint64_t key, int moves, int room) noexcept nogil:
        cdef uint32_t place = take_place(self, room)
        if not place:
            return NULL
        slot_for(self, key, self.stamp)[0] = Slot(place, <uint16_t>key, self.stamp)
        cdef Node* node = <Node*>&self.arena[place]
        node[0] = Node(key=key, visits=0, held=Tally(0, 0), proof=NO_SCORE, moves=moves, count=0, room=room)
        self.nodes += 1
        return node

    cdef Node* widen(self, Node* node) noexcept nogil:
        """The node, with room for one more edge."""
        if node.count < node.room:
            return node
        cdef int room = min(2 * node.room, node.moves)
        cdef uint32_t place = take_place(self, room)
        if not place:
            return NULL
        cdef Slot* slot = slot_for(self, node.key, self.stamp)
        cdef Node* wider = <Node*>memcpy(&self.arena[place], node, bytes_of(node.count))
        self.arena[slot.place], self.vacated[wider.room] = self.vacated[wider.room], slot.place
        slot.place, wider.room = place, room
        return wider
