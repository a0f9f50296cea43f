# The interface through which the tree sees a game: two sides that move in turn, with no chance and nothing hidden.
#
# Scores are for the side to move, on the scale of cython_ext/score.pxd. An outcome is a proof, and so is
# a search's score beyond MATE_BOUND.

from libc.math cimport expf, logf
from libc.stdint cimport uint64_t

from cython_ext.board cimport Board
from cython_ext.pieces cimport move_t
from cython_ext.score cimport SCORE_PER_LOG_ODDS
from searchers.thread cimport Budget, Meter, SearchThread

cdef enum:
    MAX_TREE_DEPTH = 250
    MAX_PLAYOUT = 512


cdef class Game:
    cdef Meter* meter  # `play` counts a node on it
    cdef Budget own_budget
    cdef Meter own_meter
    cdef void* hooks  # the Hooks of its walker, for the leaves
    # For hooks and networks. A game other than shogi has neither.
    cdef Board* board
    cdef SearchThread thread

    # At most MAX_MOVES, none of them 0. A side without a move has lost.
    cdef int moves(self, move_t* moves) noexcept nogil
    cdef void play(self, move_t move) noexcept nogil
    cdef void undo(self) noexcept nogil
    # NO_SCORE while the game goes on. Otherwise `span` is how many plies of the path the result depends on.
    cdef int outcome(self, int* span) noexcept nogil
    cdef uint64_t key(self) noexcept nogil
    cdef float value(self) noexcept nogil

    # These have default versions, written in terms of the above. A game may know better.
    cdef move_t random_move(self, uint64_t* seed) noexcept nogil  # 0 when there is none
    cdef void rate(self, const move_t* moves, int count, float* logits) noexcept nogil  # for priors and playouts
    cdef void policy(self, const move_t* moves, int count, float* logits) noexcept nogil  # better, and slower
    # The logarithm of how many times likelier than each the likeliest move is to be best.
    cdef void policy_gaps(self, const move_t* moves, int count, float* gaps) noexcept nogil
    # Alpha-beta, and quiescence if the game has any. A result of `beta` or more may be a lower bound.
    cdef float search(self, int depth, float beta) noexcept nogil
    # The same, for searches of any depth. A result outside the window is a bound.
    cdef float search_window(self, int depth, float alpha, float beta) noexcept nogil
    # The best line that searches have left after `count` moves, of `most` plies at most. Returns its length.
    cdef int stored_line(self, const move_t* moves, int count, move_t* line, int most) noexcept nogil
    cdef object describe(self, move_t move)  # the Python object for a move from here


cdef inline float win_rate_of(float score) noexcept nogil:
    return 1 / (1 + expf(-score / SCORE_PER_LOG_ODDS))


cdef inline float score_of_win_rate(float win_rate) noexcept nogil:
    win_rate = max(1e-6, min(win_rate, 1 - 1e-6))
    return SCORE_PER_LOG_ODDS * logf(win_rate / (1 - win_rate))
