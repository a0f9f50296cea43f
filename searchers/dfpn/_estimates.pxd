# Initial proof and disproof numbers of a new position, from who holds the square that the move goes to (df-pn+).

from cython_ext.bitboard cimport Bitboard, bit, count
from cython_ext.board cimport Board, is_capture
from cython_ext.checks cimport attackers
from cython_ext.pieces cimport NO_SQUARE, move_t, origin_of, target_of
from searchers.dfpn._proof_numbers cimport Result, undecided

cdef enum:
    LEAF = 4  # the unit of the numbers, which leaves room for each thread to differ by less


cdef inline int support(const Board* board, int side, move_t move) noexcept nogil:
    """The pieces of `side` that bear on the target once the move is made."""
    cdef Bitboard occupied = board.occupied & ~bit(min(origin_of(move), NO_SQUARE))
    return count(attackers(board, side, target_of(move), occupied) & occupied)


cdef inline Result estimate_check(const Board* board, move_t move) noexcept nogil:
    cdef int ours = support(board, board.turn, move), theirs = support(board, board.turn ^ 1, move)
    cdef bint is_sacrifice = ours < theirs and not is_capture(board, move)
    return undecided(LEAF * (1 + 2 * (theirs >= 2) + 2 * is_sacrifice), LEAF * (2 - is_sacrifice))


cdef inline Result estimate_evasion(const Board* board, move_t move) noexcept nogil:
    if is_capture(board, move) or origin_of(move) == board.king[board.turn]:
        return undecided(LEAF, LEAF)
    return undecided(LEAF, LEAF * (1 + (support(board, board.turn, move) < support(board, board.turn ^ 1, move))))
