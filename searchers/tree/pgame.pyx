"""P-game trees: synthetic games of any size, made from a seed and never stored."""

cimport cython
from libc.stdint cimport uint64_t

from cython_ext.intrinsics cimport next_random, scale_down
from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.score cimport DRAW, MATE, MAX_EVAL, NO_SCORE
from searchers.thread cimport count_node
from searchers.tree._game cimport MAX_TREE_DEPTH, Game

cdef enum:
    MAX_WORTH = 127
    SCORE_PER_WORTH = 4

cdef struct Step:
    uint64_t key
    int lead  # twice the worth of the moves so far, for the side to move


@cython.final
cdef class PGame(Game):
    """Each move has a hidden worth from 0 to 127 for its player. After `depth` plies the larger total wins.

    When `planted`, one move of each position is free and the others cost 1 to 127, and the first player starts
    half a point ahead. The free move is then always best, and at the start it is the only one that wins.
    Moves are numbered from 0.
    """

    cdef int branching
    cdef int depth
    cdef bint planted
    cdef int ply
    cdef Step[MAX_TREE_DEPTH + 1] path

    def __init__(self, int branching, int depth, seed=0, *, bint planted=False):
        if not 1 <= branching <= MAX_MOVES or not 1 <= depth <= MAX_TREE_DEPTH:
            raise ValueError(f"a P-game has 1 to {MAX_MOVES} moves a position, and 1 to {MAX_TREE_DEPTH} plies")
        cdef uint64_t state = seed % (1 << 64)
        self.branching, self.depth, self.planted, self.ply = branching, depth, planted, 0
        self.path[0] = Step(next_random(&state), planted)

    def push(self, int move):
        if not 0 <= move < self.branching or self.ply == self.depth:
            raise ValueError(f"there is no move {move}")
        self.play(move + 1)

    def pop(self):
        if not self.ply:
            raise IndexError("there is no move to take back")
        self.undo()

    def copy(self):
        cdef PGame clone = PGame(self.branching, self.depth, planted=self.planted)
        clone.ply, clone.path = self.ply, self.path
        return clone

    def result(self):
        """For the side to move: 1, 0.5 or 0 at the last ply, and None before it."""
        cdef int lead = self.path[self.ply].lead
        return None if self.ply < self.depth else 1.0 if lead > 0 else 0.0 if lead < 0 else 0.5

    def planted_move(self):
        if not self.planted:
            raise ValueError("no move is planted in this game")
        return self.free_move() - 1

    cdef int free_move(self) noexcept nogil:
        return 1 + scale_down(self.path[self.ply].key, self.branching)

    cdef int moves(self, move_t* moves) noexcept nogil:
        cdef int i, count = self.branching if self.ply < self.depth else 0
        for i in range(count):
            moves[i] = i + 1
        return count

    cdef void play(self, move_t move) noexcept nogil:
        cdef uint64_t state = self.path[self.ply].key + move
        cdef uint64_t key = next_random(&state)
        cdef int worth = key & MAX_WORTH
        if self.planted:
            worth = 0 if move == self.free_move() else -1 - <int>(<unsigned>key % MAX_WORTH)
        self.path[self.ply + 1] = Step(key, -(self.path[self.ply].lead + 2 * worth))
        self.ply += 1
        count_node(self.meter)

    cdef void undo(self) noexcept nogil:
        self.ply -= 1

    cdef int outcome(self, int* span) noexcept nogil:
        cdef int lead = self.path[self.ply].lead
        span[0] = 0
        return NO_SCORE if self.ply < self.depth else MATE - 1 if lead > 0 else -MATE if lead < 0 else DRAW

    cdef uint64_t key(self) noexcept nogil:
        return self.path[self.ply].key

    cdef float value(self) noexcept nogil:
        # With an odd number of plies left, the side to move has one more move to come: count an average one.
        cdef int owed = (-MAX_WORTH if self.planted else MAX_WORTH) * ((self.depth - self.ply) % 2)
        return max(-MAX_EVAL, min(SCORE_PER_WORTH * (self.path[self.ply].lead + owed), MAX_EVAL))

    cdef move_t random_move(self, uint64_t* seed) noexcept nogil:
        return 1 + scale_down(next_random(seed), self.branching) if self.ply < self.depth else 0
