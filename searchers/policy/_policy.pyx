"""A policy's weights."""

cimport cython
from libc.string cimport memcpy

from cython_ext.bitboard cimport has
from cython_ext.board cimport lift
from cython_ext.movegen cimport is_legal
from cython_ext.pieces cimport SQUARES
from cython_ext.position cimport Move, Position
from searchers.policy._features cimport MOVERS, VERSION_1_ROW

WEIGHT_COUNT, ROW_COUNT, VERSION_1_WEIGHT_COUNT = WEIGHTS, MOVERS, MOVERS * VERSION_1_ROW


@cython.final
cdef class Policy:
    """`weights` has a signed byte for each. They never change, so the threads of a search can share them."""

    def __cinit__(self, bytes weights not None):
        if len(weights) != WEIGHTS:
            raise ValueError(f"a policy has {WEIGHTS} weights, not {len(weights)}")
        memcpy(self.weights, <const char*>weights, WEIGHTS)


def policy_gaps(Policy policy not None, Position position not None, list moves not None, overlooked=()):
    """Those of `find_policy_gaps` for legal moves, as if the opponent had no pieces on the `overlooked` squares."""
    cdef Board board = position.board
    cdef move_t[MAX_MOVES] codes
    cdef int[MAX_MOVES] gaps
    cdef int i, square, count = len(moves)
    for i in range(count):
        if i == MAX_MOVES or not is_legal(&board, (<Move?>moves[i]).code):
            raise ValueError("the moves are not legal ones")
        codes[i] = (<Move>moves[i]).code
    for square in range(SQUARES):
        if square in overlooked and has(board.side[board.turn ^ 1], square) and square != board.king[board.turn ^ 1]:
            lift(&board, board.piece_on[square], square)
    find_policy_gaps(policy.weights, &board, codes, count, gaps)
    return [gaps[i] for i in range(count)]
