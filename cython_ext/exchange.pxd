# Static exchange evaluation (SEE): what a move wins or loses if both sides go on capturing on its target, cheapest
# piece first.

from cython_ext.bitboard cimport Bitboard, between, bit, pop_first
from cython_ext.board cimport Board, piece_after, snipers, step_attackers
from cython_ext.pieces cimport NO_SQUARE, PROMOTED, is_promotion, kind_of, move_t, origin_of, target_of


cdef extern from *:
    """
    /* In C, so that every module can fold it into constants. */
    static const short kd_capture_values[16] = {
        0, 200, 600, 700, 1000, 1600, 1900, 1150, 20000, 650, 850, 900, 1050, 1850, 2250, 0
    };
    """
    # By kind. A capture counts twice: the piece leaves one side's board, and enters the other's hand.
    const short CAPTURE_VALUE "kd_capture_values"[16]


cdef inline int capture_value(int piece) noexcept nogil:
    return CAPTURE_VALUE[kind_of(piece)]


cdef inline int pop_cheapest(const Board* board, Bitboard candidates, Bitboard* occupied, int target) noexcept nogil:
    """Lift the cheapest candidate with a clear path to `target`. Returns its value, or 0 if there is none."""
    cdef int square, value, cheapest = 0, origin = NO_SQUARE
    while candidates:
        square = pop_first(&candidates)
        value = capture_value(board.piece_on[square])
        if (not cheapest or value < cheapest) and not between(target, square) & occupied[0]:
            cheapest, origin = value, square
    occupied[0] ^= bit(origin)
    return cheapest


cdef inline Bitboard in_line(const Board* board, int side, int target) noexcept nogil:
    return step_attackers(board, side, target) & board.side[side] | snipers(board, side, target)


cdef inline bint see_ge(const Board* board, move_t move, int threshold) noexcept nogil:
    """Does the move win at least `threshold`? Pins and promotions are left out."""
    cdef int target = target_of(move), us = board.turn
    cdef int balance = capture_value(board.piece_on[target]) - threshold
    if balance < 0:
        return False
    balance -= capture_value(piece_after(board, move) - PROMOTED * is_promotion(move))
    if balance >= 0:
        return True
    # `balance` now supposes that they recapture. Each side goes on only while it would otherwise fall short.
    cdef Bitboard occupied = board.occupied & ~bit(min(origin_of(move), NO_SQUARE))
    cdef Bitboard theirs = in_line(board, us ^ 1, target)
    cdef int value = pop_cheapest(board, theirs, &occupied, target)
    if not value:
        return True
    cdef Bitboard ours = in_line(board, us, target)
    while True:
        balance += value
        if balance < 0:
            return False
        value = pop_cheapest(board, ours & occupied, &occupied, target)
        if not value:
            return False
        balance -= value
        if balance >= 0:
            return True
        value = pop_cheapest(board, theirs & occupied, &occupied, target)
        if not value:
            return True


# An alias for plug-ins.
cdef inline bint exchange_at_least(const Board* board, move_t move, int threshold) noexcept nogil:
    return see_ge(board, move, threshold)
