"""One thread's search, as Python sees it: a board to make moves on, and mates to prove from where it stands."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport calloc, free, malloc

from cython_ext.board cimport begin, copy_board, key_of, make, plies_played, release, unmake
from cython_ext.intrinsics cimport atomic_store
from cython_ext.movegen cimport evasions, is_legal
from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.position cimport Move, Position, wrap_move
from searchers.dfpn._delayed_expansion cimport Candidate
from searchers.dfpn._node cimport Child, Node, Path
from searchers.dfpn._proof_numbers cimport DISPROOF, FOREVER, LONGEST, PROOF, is_solved
from searchers.dfpn._search cimport search
from searchers.dfpn._table cimport ProofTable, TTData, probe
from searchers.thread cimport Budget, Meter, SearchThread, poll, stopped

import threading

LONGEST_MATE = LONGEST

cdef enum:
    ROOM = 128 * LONGEST + MAX_MOVES  # for a path's moves: a check and its answers come to less than 256
    NODES_BETWEEN_RESTARTS = 8192  # from the root, to see what the other threads have found
    NODES_BETWEEN_SIGNALS = 1 << 17  # a restart too, at which Python can act on Ctrl-C


class Undecided(Exception):
    """The time or the nodes have run out."""


@cython.final
cdef class Prover:
    cdef Path path
    cdef ProofTable table
    cdef SearchThread thread
    cdef Meter* meter
    cdef Meter own_meter
    cdef Budget own_budget
    cdef int64_t first_node
    cdef int64_t last_node
    cdef bint busy
    cdef readonly bint cut_short
    cdef readonly int64_t nodes

    def __cinit__(self, ProofTable table not None):
        self.table = table
        self.path.table = &table.table
        self.path.nodes = <Node*>calloc(LONGEST + 2, sizeof(Node))
        if self.path.nodes:
            self.path.nodes.candidates = <Candidate*>malloc(ROOM * sizeof(Candidate))
            self.path.nodes.children = <Child*>malloc(ROOM * sizeof(Child))
        if not (self.path.nodes and self.path.nodes.candidates and self.path.nodes.children):
            raise MemoryError

    def __dealloc__(self):
        if self.path.nodes:
            free(self.path.nodes.candidates)
            free(self.path.nodes.children)
        free(self.path.nodes)
        release(&self.path.board)

    def set_up(self, Position position not None, nodes, SearchThread thread):
        """The moves that led to the position are forgotten. With a thread, its limits hold too.

        The work is done in a `with` block on the result.
        """
        cdef int64_t budget = 1 << 61 if nodes is None else max(0, min(nodes, 1 << 61))
        if self.busy:
            raise RuntimeError("a mate solver serves one thread at a time")
        if not copy_board(&self.path.board, &position.board, LONGEST + 2):
            raise MemoryError
        begin(&self.path.board)
        self.thread = thread
        self.own_meter.budget = &self.own_budget
        self.meter = &self.own_meter if thread is None else &thread.meter
        self.first_node = self.meter.nodes
        self.last_node = self.first_node + budget
        # Threads that estimate alike would search alike.
        self.path.jitter = 0x9E3779B97F4A7C15ULL * <uint64_t>thread.thread_id if self.path.table.shared else 0
        self.busy = True
        return self

    def __enter__(self):
        pass

    def __exit__(self, *_):
        self.nodes = self.meter.nodes - self.first_node
        # The thread would keep its search, and with it the engine's table, alive.
        self.thread, self.meter, self.busy = None, &self.own_meter, False

    @property
    def key(self):
        return key_of(self.path.board.now)

    def stop_all(self):
        """Tells the other threads of the search to stop."""
        atomic_store(&self.meter.budget.stop, 1)

    def push(self, Move move not None):
        if not is_legal(&self.path.board, move.code) or plies_played(&self.path.board) >= LONGEST:
            raise ValueError(f"{move} cannot be played")
        make(&self.path.board, move.code)

    def pop(self):
        if plies_played(&self.path.board):
            unmake(&self.path.board)

    def evasions(self):
        cdef move_t[MAX_MOVES] moves
        # Promotions first, so that of two equal defences a line shows the one that a player would choose.
        found = [wrap_move(moves[i]) for i in range(evasions(&self.path.board, moves, True))]
        return [move for move in found if move.promotes] + [move for move in found if not move.promotes]

    def known_mate(self, int plies):
        """The length of a mate within `plies` that the table has for the attacker, who is to move, or None."""
        cdef TTData tt
        probe(self.path.table, self.path.board.now.board_key, self.path.board.now.hand, FOREVER, plies, &tt)
        return None if tt.result.number[PROOF] else tt.result.plies

    def prove(self, int plies):
        """A check that mates within `plies` and the mate's length, or None. Raises Undecided.

        After None, `cut_short` says whether a longer mate is still possible.
        """
        cdef const Node* root
        if not (plies % 2 == 1 and plies <= LONGEST - plies_played(&self.path.board)):
            raise ValueError(f"a mate has an odd number of plies, up to {LONGEST}")
        cdef int64_t stretch = (
            NODES_BETWEEN_RESTARTS if self.path.table.shared
            else NODES_BETWEEN_SIGNALS if threading.current_thread() is threading.main_thread()
            else 1LL << 61
        )
        while True:
            with nogil:
                root = search(&self.path, self.meter, plies, min(self.meter.nodes + stretch, self.last_node))
                poll(self.meter)
            if is_solved(&root.result) or self.meter.nodes >= self.last_node or stopped(self.meter):
                break
            PyErr_CheckSignals()
        if not is_solved(&root.result):
            raise Undecided
        self.cut_short = root.result.plies != FOREVER
        return (wrap_move(root.winner), root.result.plies) if root.result.number[DISPROOF] else None
