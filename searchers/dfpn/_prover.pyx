"""One thread's search, as Python sees it: a board to make moves on, and mates to prove from where it stands."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport calloc, free, malloc

from cython_ext.board cimport Board, begin, copy_board, in_check, key_of, make, plies_played, release, unmake
from cython_ext.intrinsics cimport atomic_store
from cython_ext.movegen cimport checks, is_legal, legal_moves
from cython_ext.pieces cimport GOLD, MAX_MOVES, PAWN, Hand, hand_count, move_t
from cython_ext.position cimport Move, Position, wrap_move
from searchers.dfpn._delayed_expansion cimport CHECKS_ONLY, Candidate
from searchers.dfpn._futile cimport give_back, is_interposition, takes_interposition, undo_give_back
from searchers.dfpn._node cimport Child, Node, Path
from searchers.dfpn._proof_numbers cimport DISPROOF, FOREVER, LONGEST, PROOF, is_solved
from searchers.dfpn._search cimport search
from searchers.dfpn._table cimport ProofTable, TTData, probe
from searchers.dfpn._threats cimport ANY_THREATS, DEEPEST_THREAT
from searchers.thread cimport Budget, Meter, SearchThread, poll, stopped

import math
import threading
import time

LONGEST_MATE, LONGEST_HISSHI, NO_THREATS, UNLIMITED_THREATS = LONGEST, DEEPEST_THREAT, CHECKS_ONLY, ANY_THREATS

cdef enum:
    # For a path's moves. A check and its answers come to less than 256, and in a hisshi each check is there twice.
    ROOM = 128 * LONGEST + 2 * MAX_MOVES * (DEEPEST_THREAT + 2)
    NODES_BETWEEN_RESTARTS = 8192  # from the root, to see what the other threads have found
    NODES_BETWEEN_SIGNALS = 1 << 17  # a restart too, at which Python can act on Ctrl-C
    NODES_BETWEEN_CLOCKS = 1 << 14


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
    cdef public double deadline  # a time.monotonic()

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

    def set_up(self, Position position not None, nodes, SearchThread thread, bint skips_futile=False):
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
        self.path.skips_futile, self.deadline, self.busy = skips_futile, math.inf, True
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

    @property
    def ply(self):
        return plies_played(&self.path.board)

    def is_out_of_time(self):
        return time.monotonic() >= self.deadline or self.meter.nodes >= self.last_node or stopped(self.meter)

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

    def checks(self):
        cdef move_t[MAX_MOVES] moves
        return promotions_first(moves, checks(&self.path.board, moves, True))

    def defences(self):
        cdef move_t[MAX_MOVES] moves
        return promotions_first(moves, legal_moves(&self.path.board, moves, True))

    def in_check(self):
        return in_check(&self.path.board)

    def pieces_in_hand(self):
        """The attacker's."""
        cdef Hand hand = self.path.board.hands[self.path.board.turn ^ plies_played(&self.path.board) % 2]
        return sum([hand_count(hand, kind) for kind in range(PAWN, GOLD + 1)])

    def known_mate(self, int plies):
        """The length of a mate within `plies` that the table has for the attacker, who is to move, or None."""
        cdef TTData tt
        probe(self.path.table, self.path.board.now.board_key, self.path.board.now.hand, FOREVER, plies, &tt)
        return None if tt.result.number[PROOF] else tt.result.plies

    def prove(self, int plies, int threats=CHECKS_ONLY, nodes=None):
        """The attacker's move that wins within `plies`, and the length; or None. Raises Undecided.

        After None, `cut_short` says whether a longer win is still possible. `nodes` limits this call.
        """
        if plies_played(&self.path.board) % 2 or plies % 2 != (threats == CHECKS_ONLY):
            raise ValueError(f"a mate has an odd number of plies, up to {LONGEST}")
        cdef const Node* root = self.solve(plies, threats, nodes)
        return (wrap_move(root.winner), root.result.plies) if root.result.number[DISPROOF] else None

    def is_mated(self, int plies, nodes=None):
        """Is the defender, who is in check, within that even number of plies? Raises Undecided."""
        if not (plies_played(&self.path.board) % 2 and in_check(&self.path.board) and plies % 2 == 0):
            raise ValueError("the defender is not in check")
        return self.solve(plies, CHECKS_ONLY, nodes).result.number[DISPROOF] != 0

    def is_futile(self, Move evasion not None, int plies):
        """Can the checking piece take it and give it back, and the defender still be mated within `plies`?"""
        cdef Board* board = &self.path.board
        cdef move_t[MAX_MOVES] moves
        cdef int i, ply = plies_played(board)
        if not is_interposition(board, evasion.code) or ply + plies + 2 > LONGEST:
            return False
        self.push(evasion)
        try:
            for i in range(checks(board, moves, True)):
                if takes_interposition(board, moves[i]):
                    make(board, moves[i])
                    give_back(board)
                    try:
                        if self.is_mated(plies):
                            return True
                    finally:
                        undo_give_back(board)
                        unmake(board)
            return False
        finally:
            unmake(board)

    cdef const Node* solve(self, int plies, int threats, nodes) except NULL:
        cdef const Node* root
        if not 0 <= plies <= LONGEST - plies_played(&self.path.board):
            raise ValueError(f"a mate has an odd number of plies, up to {LONGEST}")
        cdef int64_t last_node = self.last_node if nodes is None else min(self.last_node, self.meter.nodes + nodes)
        cdef int64_t stretch = (
            NODES_BETWEEN_RESTARTS if self.path.table.shared
            else NODES_BETWEEN_CLOCKS if self.deadline != math.inf
            else NODES_BETWEEN_SIGNALS if threading.current_thread() is threading.main_thread()
            else 1LL << 61
        )
        while time.monotonic() < self.deadline:
            with nogil:
                root = search(&self.path, self.meter, plies, threats, min(self.meter.nodes + stretch, last_node))
                poll(self.meter)
            if is_solved(&root.result):
                self.cut_short = root.result.plies != FOREVER
                return root
            if self.meter.nodes >= last_node or stopped(self.meter):
                break
            PyErr_CheckSignals()
        raise Undecided


cdef list promotions_first(const move_t* moves, int total):
    """So that of two equal moves a line shows the one that a player would choose."""
    found = [wrap_move(moves[i]) for i in range(total)]
    return [move for move in found if move.promotes] + [move for move in found if not move.promotes]
