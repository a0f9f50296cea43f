# Proof and disproof hands. A mate holds with any superior hand and a failure with any inferior one, so a result is
# stored with the least hand that mates or the greatest that fails. What the attacker does not hold, the defender does.

from cython_ext.bitboard cimport Bitboard, between, first, geometry, pop_first, reach, several
from cython_ext.board cimport Board, pieces
from cython_ext.pieces cimport (
    GOLD, PAWN, Hand, dropped_kind, file_of, hand_count, hand_kind, is_drop, move_t, one_in_hand, target_of,
)


cdef inline Hand kinds_covered(Hand hand, Hand other) noexcept nogil:
    """All the bits of each count that is at least as high in `hand`."""
    cdef Hand tops = ((hand | 0x88888880U) - other) & 0x88888880U
    return tops - (tops >> 3 & 0x11111100U | tops >> 7 & 1)

cdef inline Hand most_of_each(Hand hand, Hand other) noexcept nogil:
    return other ^ (hand ^ other) & kinds_covered(hand, other)

cdef inline Hand least_of_each(Hand hand, Hand other) noexcept nogil:
    return hand ^ (hand ^ other) & kinds_covered(hand, other)

cdef inline Hand both_hands(const Board* board) noexcept nogil:
    return board.hands[0] + board.hands[1]


cdef inline Hand hand_after_check(const Board* board, move_t move) noexcept nogil:
    cdef int captured = hand_kind(board.piece_on[target_of(move)])
    if is_drop(move):
        return board.hands[board.turn] - one_in_hand(dropped_kind(move))
    return board.hands[board.turn] + (one_in_hand(captured) if captured else 0)


cdef inline Hand hand_before_check(const Board* board, move_t move, Hand after) noexcept nogil:
    """What the attacker must hold now, to hold `after` once it has made the move."""
    cdef int captured = hand_kind(board.piece_on[target_of(move)])
    if is_drop(move):
        return after + one_in_hand(dropped_kind(move))
    return after - one_in_hand(captured) if captured and hand_count(after, captured) else after


cdef inline bint has_file_for_pawn(const Board* board, Bitboard squares) noexcept nogil:
    cdef Bitboard pawns = pieces(board, board.turn, PAWN)
    while squares:
        if not pawns & geometry.file[file_of(pop_first(&squares))]:
            return True
    return False


cdef inline Hand untried_interpositions(const Board* board) noexcept nogil:
    """The defender could not interpose a kind that the attacker holds all of. So a mate needs all of them."""
    cdef Bitboard checkers = board.now.checkers
    cdef Bitboard gap = 0 if several(checkers) else between(board.king[board.turn], first(checkers))
    cdef Hand needed = 0
    cdef int kind
    if gap:
        for kind in range(PAWN, GOLD + 1):
            if not hand_count(board.hands[board.turn], kind) and (kind != PAWN or has_file_for_pawn(board, gap)):
                needed += one_in_hand(kind) * hand_count(board.hands[board.turn ^ 1], kind)
    return needed


cdef inline Hand without_untried_drops(const Board* board) noexcept nogil:
    """The attacker could not check with a kind that it lacks. So a failure holds only while it lacks it."""
    cdef int them = board.turn ^ 1, kind
    cdef Hand allowed = both_hands(board)
    cdef Bitboard squares
    for kind in range(PAWN, GOLD + 1):
        if not hand_count(board.hands[board.turn], kind):
            squares = reach(them, kind, board.king[them]) & ~board.occupied
            if has_file_for_pawn(board, squares) if kind == PAWN else squares != 0:
                allowed -= one_in_hand(kind) * hand_count(allowed, kind)
    return allowed
