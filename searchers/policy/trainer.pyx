"""Fits a policy to the quiet moves that self-play chose: softmax regression, by stochastic gradient descent."""

cimport cython
from libc.math cimport expf, logf, lrintf
from libc.stdint cimport int8_t, int16_t, int64_t
from libc.string cimport memcpy

from cython_ext.board cimport Board, copy_board, make, release
from cython_ext.movegen cimport is_legal, quiets
from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.position cimport Position
from cython_ext.score cimport is_decisive
from searchers.policy._features cimport (
    FEATURES, WEIGHTS, PositionFeatures, find_features, find_position_features, row_of,
)
from searchers.policy._policy cimport LOGIT_SCALE, is_rated


@cython.final
cdef class PolicyTrainer:
    """It scores each position before it learns from it. `start` is as for `Policy`, or empty."""

    cdef float[WEIGHTS] weights
    cdef Board board
    cdef public int64_t positions
    cdef public int64_t hits  # where the likeliest move was the one played
    cdef public double loss

    def __cinit__(self, bytes start not None=b""):
        cdef int i
        for i in range(min(len(start), WEIGHTS)):
            self.weights[i] = <int8_t>(<const char*>start)[i] / <float>LOGIT_SCALE

    def __dealloc__(self):
        release(&self.board)

    def learn_game(self, Position start not None, bytes plies not None, float rate):
        """`plies` holds a 16-bit move and a 16-bit score for each."""
        cdef int16_t[2] ply
        cdef int at, count = len(plies) // 4
        if not copy_board(&self.board, &start.board, count):
            raise ValueError("a game is too long")
        for at in range(count):
            memcpy(ply, <const char*>plies + 4 * at, 4)
            if not is_legal(&self.board, ply[0]):
                raise ValueError("a game holds an illegal move")
            # The random moves of an opening have no score, which counts as decisive.
            if is_rated(&self.board, ply[0]) and not is_decisive(ply[1]):
                self.learn(ply[0], rate)
            make(&self.board, ply[0])

    cdef void learn(self, move_t played, float rate) noexcept nogil:
        cdef move_t[MAX_MOVES] moves
        cdef int[MAX_MOVES] rows, counts
        cdef int[MAX_MOVES][FEATURES] features
        cdef float[MAX_MOVES] odds
        cdef PositionFeatures position
        cdef int i, j, best = 0, chosen = -1, count = quiets(&self.board, moves, False)
        cdef float logit, step, total = 0
        find_position_features(&position, &self.board)
        for i in range(count):
            rows[i], logit = row_of(&self.board, moves[i]), 0
            counts[i] = find_features(&position, &self.board, moves[i], features[i])
            for j in range(counts[i]):
                logit += self.weights[rows[i] + features[i][j]]
            odds[i] = expf(logit)
            total += odds[i]
            best, chosen = i if odds[i] > odds[best] else best, i if moves[i] == played else chosen
        if chosen < 0:
            return
        self.positions += 1
        self.hits += best == chosen
        self.loss -= logf(odds[chosen] / total)
        for i in range(count):
            step = rate * ((i == chosen) - odds[i] / total)
            for j in range(counts[i]):
                self.weights[rows[i] + features[i][j]] += step

    def rounded(self):
        """The weights, as the search holds them."""
        return bytes([max(-127, min(lrintf(LOGIT_SCALE * self.weights[i]), 127)) & 255 for i in range(WEIGHTS)])
