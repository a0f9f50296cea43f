"""The search of AlphaZero (Silver et al., 2018): one call of a network gives many leaves their values and priors.

A descent that reaches a new leaf keeps its virtual loss, so that the next goes elsewhere. One that reaches a waiting
leaf anyway is a collision: it keeps its virtual loss too, and learns nothing. A leaf's node joins the tree only when
it has its priors, so a batch can be dropped at any moment.
"""

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.stdlib cimport free, malloc

from cython_ext.board cimport Board, in_check
from cython_ext.intrinsics cimport atomic_add_16, atomic_add_32, atomic_load, load_acquire, store_release
from cython_ext.mate cimport quick_mate
from cython_ext.pieces cimport MAX_MOVES, SQUARES, move_t
from cython_ext.planes cimport BOARD_PLANES, HAND_PLANES, MOVE_LABELS, fill_planes, label_of
from cython_ext.score cimport MATE, NO_SCORE, one_ply_earlier
from cython_ext.system cimport microseconds
from searchers.thread cimport Budget, poll, stopped, time_spent
from searchers.tree._backup cimport set_proof
from searchers.tree._game cimport MAX_TREE_DEPTH, Game
from searchers.tree._hooks cimport ENCODE_HOOK, LABEL_HOOK, NETWORK_HOOK, Hooks, back_up_with_hooks
from searchers.tree._nodes cimport Edge, Node, edges_of, number_of
from searchers.tree._parts cimport PUCT
from searchers.tree._priors cimport sort_by_prior, store_softmax
from searchers.tree._solver cimport win_rate_of_proof
from searchers.tree._walker cimport (
    GIVE_UP, UNVALUED, Walker, descend, end_simulation, is_inside, track_progress, value_root,
)

import operator
import reprlib
import time

from searchers.tree import arrays

cdef enum:
    MAX_VIRTUAL_LOSS = 30000  # of all threads on one edge
    TIME_LEFT_PERCENT = 60  # the most that a batch is expected to take

_PAUSE_SECONDS = 0.0005

cdef struct Step:
    Node* node
    Edge* edge

cdef struct Descent:  # that waits for the batch
    Step* steps
    int length
    Node* leaf  # NULL for a collision


cdef float* floats_of(array) except NULL:
    """Of a contiguous array, which the caller keeps."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    cdef float* floats = <float*>view.buf
    PyBuffer_Release(&view)
    return floats


cdef inline int proof_at_once(const Board* board, int moves) noexcept nogil:
    if not moves:
        return -MATE
    return MATE - 1 if board != NULL and not in_check(board) and quick_mate(board) else NO_SCORE


@cython.final
cdef class BatchWalker(Walker):
    cdef int size
    cdef Descent* descents
    cdef Step* steps
    cdef int waiting  # descents
    cdef int rows  # those of them that have a leaf
    cdef int* labels  # MAX_MOVES for each row
    cdef bint has_own_labels
    cdef float* features1  # NULL with an `encode` hook
    cdef float* features2
    cdef list encoded

    def __cinit__(self, tree, Game game, mix, *_):
        self.is_batched = self.shares_tree = True
        self.parts.expand_after = 0
        self.size = min(mix.batch, MAX_VIRTUAL_LOSS // 2 // (1 if game.thread is None else game.thread.thread_count))
        self.descents = <Descent*>malloc(2 * self.size * sizeof(Descent))
        self.steps = <Step*>malloc(2 * self.size * MAX_TREE_DEPTH * sizeof(Step))
        self.labels = <int*>malloc(self.size * MAX_MOVES * sizeof(int))
        if not (self.descents and self.steps and self.labels):
            raise MemoryError("no memory for a batch")
        self.has_own_labels, self.encoded = game.board != NULL and mix.label is None, []
        if mix.encode is None:
            if not game.board:
                raise ValueError("a network for a game other than shogi needs an encode hook")
            self.hooks.planes = self.hooks.planes or arrays.new_planes(mix.batch)
            self.features1, self.features2 = floats_of(self.hooks.planes[0]), floats_of(self.hooks.planes[1])

    def __dealloc__(self):
        free(self.descents)
        free(self.steps)
        free(self.labels)

    def set_root(self, root_moves=None, int lines=1):
        Walker.set_root(self, root_moves, lines)
        if self.tree.root.count and self.tree.root.proof == NO_SCORE and self.add_row(self.tree.root):
            self.descents[0], self.waiting = Descent(self.steps, 0, self.tree.root), 1
            self.run_batch()

    def walk(self, simulations, milliseconds, nodes=None):
        cdef int64_t last = 1 << 62 if simulations is None else simulations
        cdef int64_t last_node = 1 << 62 if nodes is None else nodes
        cdef int64_t deadline = 0 if milliseconds is None else microseconds() + <int64_t>int(1000 * milliseconds)
        cdef int64_t before
        cdef int size
        while self.simulations < last and self.game.meter.nodes < last_node:
            size, before = min(self.next_size(), last - self.simulations), self.simulations
            if not size or self.tree.root.proof != NO_SCORE or stopped(self.game.meter):
                return False
            with nogil:
                track_progress(self, last)
                if is_inside(self):
                    self.gather(size)
                poll(self.game.meter)
            self.run_batch()
            if self.simulations == before and self.inside and not self.tree.full:
                # Other threads hold the leaves.
                time.sleep(_PAUSE_SECONDS)
            if deadline and self.inside and microseconds() >= deadline:
                break
        return self.tree.root.proof == NO_SCORE and not stopped(self.game.meter)

    cdef int next_size(self) noexcept:
        """Virtual loss would swamp a tree smaller than its batch. 0 when there is no time for another call."""
        cdef Budget* budget = self.game.meter.budget
        cdef int64_t allowed = atomic_load(&budget.optimum) or atomic_load(&budget.maximum)
        cdef double size = min(self.size, max(1, self.tree.root.visits)), left
        if allowed and self.hooks.microseconds_a_leaf:
            left = allowed - time_spent(self.game.meter)
            size = min(size, left * TIME_LEFT_PERCENT / 100 / self.hooks.microseconds_a_leaf)
        return <int>max(size, 0 if self.simulations else 1)

    # Gathering

    cdef void gather(self, int size) noexcept nogil:
        """Until `size` simulations have ended or wait for the network, or as many have collided."""
        cdef int64_t last = self.simulations + size
        cdef float win_rate
        while self.simulations + self.rows < last and self.waiting - self.rows < size:
            win_rate = descend(self)
            if win_rate == UNVALUED:
                win_rate = self.queue_leaf()
            if win_rate != UNVALUED:
                end_simulation(self, win_rate)
                if stopped(self.game.meter) or load_acquire(&self.tree.full) or self.tree.root.proof != NO_SCORE:
                    return

    cdef float queue_leaf(self) noexcept nogil:
        """UNVALUED if the descent now waits, and the walker is back at the root. Otherwise as `descend`."""
        cdef Edge* edge = self.path[self.level - 1].edge
        cdef Node* leaf = NULL
        cdef move_t[MAX_MOVES] moves
        cdef int count, proof
        if edge.virtual_loss == 1:
            count = self.game.moves(moves)
            proof = proof_at_once(self.game.board, count)
            if proof != NO_SCORE and not stopped(self.game.meter):
                set_proof(edge, <int>one_ply_earlier(proof))
                return win_rate_of_proof(proof)
            leaf = self.tree.new_node(self.game.key(), moves, count)
            if not leaf or stopped(self.game.meter) or not self.add_row(leaf):
                return GIVE_UP
        cdef Descent* descent = &self.descents[self.waiting]
        descent[0] = Descent(self.steps, self.level, leaf)
        if self.waiting:
            descent.steps = descent[-1].steps + descent[-1].length
        self.waiting += 1
        self.levels_climbed += self.level
        while self.level:
            self.level -= 1
            self.game.undo()
            descent.steps[self.level] = Step(self.path[self.level].node, self.path[self.level].edge)
        return UNVALUED

    cdef bint add_row(self, const Node* node) noexcept nogil:
        """The network's input for the game's position, and where each move's logit will be."""
        cdef int* labels = self.labels + self.rows * MAX_MOVES
        cdef int i
        if self.features1:
            fill_planes(
                self.game.board,
                self.features1 + self.rows * BOARD_PLANES * SQUARES,
                self.features2 + self.rows * HAND_PLANES * SQUARES,
            )
        if self.has_own_labels:
            for i in range(node.count):
                labels[i] = label_of(edges_of(node)[i].move, self.game.board.turn)
        if not (self.features1 and self.has_own_labels or self.add_row_in_python(node, labels)):
            return False
        self.rows += 1
        return True

    cdef bint add_row_in_python(self, const Node* node, int* labels) noexcept with gil:
        cdef int i
        try:
            for i in range(0 if self.has_own_labels else node.count):
                labels[i] = self.label_in_python(self.game.describe(edges_of(node)[i].move))
            if not self.features1:
                encoded = self.hooks.call_on_game(ENCODE_HOOK, self.game, ())
                self.encoded.append(checked(self.hooks, ENCODE_HOOK, arrays.as_input, (encoded, self.encoded)))
            return True
        except BaseException as error:
            self.hooks.fail(error)
            return False

    cdef int label_in_python(self, move) except -1:
        cdef bint has_hook = self.hooks.functions[LABEL_HOOK] is not None
        label = self.hooks.call(LABEL_HOOK, (self.game.view(), move), 0) if has_hook else move
        if hasattr(label, "__index__") and 0 <= operator.index(label) < 1 << 31:
            return operator.index(label)
        if has_hook:
            raise self.hooks.fault(LABEL_HOOK, f"returned {reprlib.repr(label)}, not an index")
        raise ValueError(f"the move {reprlib.repr(move)} is no index into a policy, so the mix needs a label hook")

    # The call, and the backup

    cdef void run_batch(self) noexcept:
        cdef Budget* budget = self.game.meter.budget
        # A search that has used up its nodes still has time for the leaves that they reached.
        cdef bint is_wanted = not stopped(self.game.meter) or 0 < budget.node_limit <= atomic_load(&budget.nodes)
        cdef bint is_valued = False
        if self.rows and is_wanted and self.hooks.failure is None:
            try:
                self.value_leaves()
                is_valued = True
            except BaseException as error:
                self.hooks.fail(error)
        cdef int i
        with nogil:
            for i in range(self.waiting):
                self.end_descent(&self.descents[i], is_valued)
        self.waiting = self.rows = 0
        self.encoded.clear()

    cdef value_leaves(self):
        cdef Hooks hooks = self.hooks
        inputs = [planes[:self.rows] for planes in hooks.planes] if self.features1 else [arrays.stacked(self.encoded)]
        cdef int64_t began = microseconds()
        outputs = hooks.call(NETWORK_HOOK, tuple(inputs), self.rows * hooks.microseconds_a_leaf)
        hooks.microseconds_a_leaf = (microseconds() - began) / <double>self.rows
        width = MOVE_LABELS if self.has_own_labels else None
        policy, values = checked(hooks, NETWORK_HOOK, arrays.as_outputs, (outputs, self.rows, width))
        cdef const float* logits = floats_of(policy)
        cdef const float* win_rates = floats_of(values)
        cdef Py_ssize_t columns = policy.shape[1]
        cdef int i, row = 0
        cdef Node* leaf
        for i in range(self.waiting):
            leaf = self.descents[i].leaf
            if leaf:
                self.fill_leaf(leaf, logits + row * columns, columns, self.labels + row * MAX_MOVES, win_rates[row])
                row += 1

    cdef int fill_leaf(
        self, Node* leaf, const float* policy, Py_ssize_t columns, const int* labels, float win_rate
    ) except -1:
        cdef float[MAX_MOVES] logits
        cdef int i
        if not 0 <= win_rate <= 1:
            raise self.hooks.fault(NETWORK_HOOK, f"returned the value {win_rate:g}, not a win rate from 0 to 1")
        for i in range(leaf.count):
            if labels[i] >= columns:
                raise self.hooks.fault(NETWORK_HOOK, f"returned {columns} logits a row, too few for label {labels[i]}")
            logits[i] = policy[labels[i]]
        for i in range(leaf.count):
            if not logits[i] < INFINITY:
                raise self.hooks.fault(NETWORK_HOOK, f"returned the logit {logits[i]:g} for a legal move")
        store_softmax(leaf, logits)
        if self.parts.exploration != PUCT:
            sort_by_prior(leaf)
        if leaf == self.tree.root:
            value_root(self, win_rate)
        else:
            leaf.visits, leaf.mean = 1, win_rate
        return 0

    cdef void end_descent(self, const Descent* descent, bint is_valued) noexcept nogil:
        cdef const Node* child = descent.leaf if is_valued and descent.length else NULL
        cdef float win_rate = child.mean if child else 0
        cdef const Step* step
        cdef int level
        if child:
            self.tree.publish(child)
            store_release(&descent.steps[descent.length - 1].edge.child, number_of(self.tree, child))
            self.simulations += 1
            self.nodes_made += 1
        for level in range(descent.length - 1, -1, -1):
            step, win_rate = &descent.steps[level], 1 - win_rate
            if child:
                back_up_with_hooks(self.hooks, &self.parts, step.node, step.edge, child, 1, win_rate)
                child = step.node
            atomic_add_16(&step.edge.virtual_loss, -1)
            atomic_add_32(&step.node.virtual_loss, -1)


cdef checked(Hooks hooks, role, convert, tuple arguments):
    try:
        return convert(*arguments)
    except arrays.ShapeError as error:
        raise hooks.fault(role, f"returned {error}") from None
