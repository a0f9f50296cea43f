"""Making, finding and moving nodes."""

cimport cython
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from cython_ext.intrinsics cimport acquire_fence, atomic_add, load_acquire, release_fence, store_release, swap_acquire
from cython_ext.pieces cimport MAX_MOVES
from cython_ext.score cimport NO_SCORE
from cython_ext.system cimport map_pages, unmap_pages, yield_core
from cython_ext.table cimport EXACT, Entry, Slot, probe, store

from itertools import count as _count

cdef enum:
    ENTRY_DEPTH = 12  # outranks the entries of the leaves' searches
    MIN_ARENA_BYTES = 1 << 16

# Trees that share a table must not read each other's entries. Only a key's low bits change, not its cluster.
_salts = _count(0x5EED, 0x9E3779B1)


cdef inline size_t bytes_of(int count) noexcept nogil:
    return sizeof(Node) + count * sizeof(Edge)


cdef inline void fill(Node* node, uint64_t key, const move_t* moves, int count) noexcept nogil:
    cdef int i
    node[0] = Node(key=key, visits=0, virtual_loss=0, mean=0.5, copy=0, proof=NO_SCORE, count=count, context=0)
    for i in range(count):
        edges_of(node)[i] = Edge(
            value=0.5, mean=0.5, visits=0, child=0, move=moves[i], prior=0, virtual_loss=0, proof=NO_SCORE
        )


cdef inline Node* allocate(Tree tree, int count) noexcept nogil:
    cdef int64_t units = bytes_of(count) // UNIT, end = atomic_add(&tree.used, units)
    if end > tree.half_size:
        store_release(&tree.full, True)
        return NULL
    return node_at(tree, tree.start + end - units)


cdef inline void forget_current(Tree tree, Node* node) noexcept nogil:
    """Cut links that were made before the half in use was emptied."""
    cdef int i
    for i in range(node.count):
        if is_current(tree, edges_of(node)[i].child):
            edges_of(node)[i].child = 0


cdef inline move_t stamp(int generation) noexcept nogil:
    """Never 0, which the table takes for no move."""
    return <move_t>(generation | 32768)


cdef inline void take_lock(Tree tree) noexcept nogil:
    while swap_acquire(&tree.lock, True):
        yield_core()


@cython.final
cdef class Tree:
    """One of `trees` that share the memory which the table has left. Pages are taken as they are first used."""

    def __cinit__(self, TranspositionTable table not None, trees=1):
        size = (<object>table.megabytes << 20) // table.parts * max(1, table.parts - 1) // trees
        self.table_owner, self.table = table, table.table
        table.used = True
        self.salt = next(_salts) & 0xFFFFFFFF
        self.half_size = min(max(size, MIN_ARENA_BYTES) // UNIT // 2, (1 << 31) - 1)
        self.start = 1
        self.arena = <char*>map_pages((2 * self.half_size + 1) * UNIT)
        self.root = <Node*>calloc(1, bytes_of(MAX_MOVES))
        if not self.arena or not self.root:
            raise MemoryError("no memory for the tree")

    def __dealloc__(self):
        with nogil:
            unmap_pages(self.arena, (2 * self.half_size + 1) * UNIT)
        free(self.root)

    cdef bint enter(self) noexcept nogil:
        """False while other threads have yet to leave a full half."""
        take_lock(self)
        cdef bint may_enter = not load_acquire(&self.full)
        self.walkers += may_enter
        store_release(&self.lock, False)
        return may_enter

    cdef void leave(self) noexcept nogil:
        """The last thread to leave a full half turns to the other."""
        take_lock(self)
        self.walkers -= 1
        if not self.walkers and self.full:
            self.start = 1 + self.half_size if self.start == 1 else 1
            self.used = 0
            self.generation += 1
            forget_current(self, self.root)
            store_release(&self.full, False)
        store_release(&self.lock, False)

    cdef Node* new_node(self, uint64_t key, const move_t* moves, int count) noexcept nogil:
        cdef Node* node = allocate(self, count)
        if node:
            fill(node, key, moves, count)
        return node

    cdef Node* copy_node(self, const Node* node) noexcept nogil:
        cdef Node* clone = allocate(self, node.count)
        cdef int i
        if clone:
            memcpy(clone, node, bytes_of(node.count))
            acquire_fence()
            clone.virtual_loss = clone.copy = 0
            for i in range(clone.count):
                edges_of(clone)[i].virtual_loss = 0
        return clone

    cdef Node* current(self, Node* node) noexcept nogil:
        """The node as it stands in the half in use."""
        if is_current(self, number_of(self, node)):
            return node
        # Read once: two threads may each have made a copy, and only the one that is acquired is sure to be whole.
        cdef uint32_t copy = load_acquire(&node.copy)
        if copy:
            return node_at(self, copy)
        cdef Node* clone = self.copy_node(node)
        if clone:
            forget_current(self, clone)
            store_release(&node.copy, number_of(self, clone))
            if not clone.context:
                self.publish(clone)
        return clone

    cdef Node* find(self, uint64_t key) noexcept nogil:
        """The shared node of a position, in either half, or NULL."""
        cdef Entry entry
        cdef Slot slot
        if not probe(&self.table, key ^ self.salt, &entry, &slot):
            return NULL
        acquire_fence()
        cdef uint32_t number = <uint32_t><uint16_t>entry.static_eval << 16 | <uint16_t>entry.score
        # An entry is good if its half has not been emptied since: the half in use is of this generation, the other
        # of the last.
        if entry.move != stamp(self.generation if is_current(self, number) else self.generation - 1):
            return NULL
        if not 0 < number <= 2 * self.half_size - sizeof(Node) // UNIT or node_at(self, number).key != key:
            return NULL
        return node_at(self, number)

    cdef void publish(self, const Node* node) noexcept nogil:
        """The entry's score and evaluation hold the node's number, and its move the generation."""
        cdef Entry entry
        cdef Slot slot
        cdef uint32_t number = number_of(self, node)
        cdef uint64_t key = node.key ^ self.salt
        release_fence()
        probe(&self.table, key, &entry, &slot)
        store(&self.table, &slot, key, stamp(self.generation), number & 65535, number >> 16, ENTRY_DEPTH, EXACT)

    cdef const Node* peek(self, const Node* node, const Edge* edge) noexcept nogil:
        """An edge's child, or NULL, without moving anything."""
        cdef uint32_t number = load_acquire(&edge.child)
        cdef bint is_old = node != self.root and not is_current(self, number_of(self, node))
        if not number or (is_old and is_current(self, number)):
            return NULL
        return node_at(self, load_acquire(&node_at(self, number).copy) or number)

    cdef void set_root(self, uint64_t key, const move_t* moves, int count) noexcept nogil:
        fill(self.root, key, moves, count)
