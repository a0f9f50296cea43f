"""A noisy evaluation, for the skill levels: a fixed bias for each piece and square, and noise for each position."""

cimport cython
from libc.stdint cimport uint64_t

from cython_ext.bitboard cimport Bitboard, pop_first
from cython_ext.board cimport Board, key_of
from cython_ext.evaluator cimport Evaluation, Evaluator
from cython_ext.pieces cimport BLACK, GOLD, KINDS, PAWN, SQUARES, WHITE, hand_count, kind_of, seen_by, side_of
from cython_ext.score cimport MAX_EVAL


cdef inline uint64_t scramble(uint64_t bits) noexcept nogil:
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15ULL
    bits = (bits ^ bits >> 29) * 0x9E3779B97F4A7C15ULL
    return bits ^ bits >> 32


cdef inline int deviate(uint64_t key, int deviation) noexcept nogil:
    """Bell-shaped, as a sum of three bytes is. Whole numbers give the same errors on every processor."""
    cdef uint64_t bits = scramble(key)
    cdef int total = <int>(bits & 255) + <int>(bits >> 8 & 255) + <int>(bits >> 16 & 255)
    return (2 * total - 3 * 255) * deviation // 256


@cython.final
cdef class NoisyEvaluation(Evaluation):
    """`exact`, off by about `error`, with a pawn at 100. A seed always gives the same errors."""

    cdef Evaluation exact
    cdef int error
    cdef uint64_t seed
    # Both sides' pieces have the same bias, so that a level position does not look won.
    cdef int[KINDS][SQUARES] on_square
    cdef int[KINDS] in_hand

    def __cinit__(self, Evaluation exact not None, int error, uint64_t seed):
        if not 0 <= error <= MAX_EVAL:
            raise ValueError(f"an error is from 0 to {MAX_EVAL}")
        self.exact, self.error, self.seed = exact, error, scramble(seed + 1)
        cdef int kind, square
        for kind in range(KINDS):
            self.in_hand[kind] = deviate(self.seed - kind - 1, error // 4)
            for square in range(SQUARES):
                self.on_square[kind][square] = deviate(self.seed + kind * SQUARES + square, error // 2)

    cdef int bias(self, const Board* board) noexcept nogil:
        """For Black."""
        cdef Bitboard occupied = board.occupied
        cdef int square, piece, kind, total = 0
        while occupied:
            square = pop_first(&occupied)
            piece = board.piece_on[square]
            total += (1 - 2 * side_of(piece)) * self.on_square[kind_of(piece)][seen_by(side_of(piece), square)]
        for kind in range(PAWN, GOLD + 1):
            total += self.in_hand[kind] * (hand_count(board.hands[BLACK], kind) - hand_count(board.hands[WHITE], kind))
        return total

    def evaluator(self):
        return _NoisyEvaluator(self)


@cython.final
cdef class _NoisyEvaluator(Evaluator):
    cdef NoisyEvaluation evaluation
    cdef Evaluator exact

    def __cinit__(self, NoisyEvaluation evaluation not None):
        self.evaluation = evaluation
        self.exact = evaluation.exact.checked_evaluator()

    cdef int raw_score(self, const Board* board) noexcept nogil:
        # Bias alone would walk each piece to its favourite square, and then have nothing left to play.
        cdef int noise = deviate(key_of(board.now) ^ self.evaluation.seed, self.evaluation.error)
        return self.exact.score(board) + (1 - 2 * board.turn) * self.evaluation.bias(board) + noise
