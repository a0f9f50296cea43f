# Delayed expansion. Seven drops on one square are nearly always mated in the same way, and counting each makes a
# distant check look seven times as hard as it is. So each is expanded only when the one before it has lost.

from libc.stdint cimport int8_t, uint8_t, uint16_t
from libc.string cimport memset

from cython_ext.bitboard cimport Bitboard, first, reach
from cython_ext.board cimport Board
from cython_ext.movegen cimport is_legal
from cython_ext.pieces cimport (
    BISHOP, LANCE, PAWN, PROMOTION, ROOK, SQUARES, drop_move, hand_count, is_drop, is_promotion, kind_of, move_t,
    origin_of, rank_of, seen_by, target_of,
)
from searchers.dfpn._hands cimport has_file_for_pawn

cdef enum:
    CHECKS_ONLY = -1

cdef struct Candidate:
    move_t move
    uint16_t next_delayed  # the candidate that waits for this one, or 0
    uint8_t delayed
    int8_t threats  # that the attacker may still make after it, or CHECKS_ONLY
    int8_t plies  # what it adds to a length
    uint8_t futile  # an interposition that may not count, or the capture that tests it


cdef inline bint should_promote(const Board* board, move_t move) noexcept nogil:
    """Would the piece lose nothing by promoting? To stay as it is then matters only around a pawn-drop mate."""
    cdef int kind = kind_of(board.piece_on[origin_of(move)])
    if kind == LANCE:
        return rank_of(seen_by(board.turn, target_of(move))) == 1
    return kind == PAWN or kind == BISHOP or kind == ROOK


cdef inline bint is_pawn_drop_barred(const Board* board) noexcept nogil:
    """Would a pawn drop check, but for the rule against mating with it? In check, this may say so wrongly."""
    cdef int them = board.turn ^ 1
    cdef Bitboard square = reach(them, PAWN, board.king[them]) & ~board.occupied
    return (
        hand_count(board.hands[board.turn], PAWN) and has_file_for_pawn(board, square)
        and not is_legal(board, drop_move(PAWN, first(square)))
    )


cdef inline void delay_moves(
    const Board* board, const move_t* moves, int total, bint attacking, Candidate* candidates
) noexcept nogil:
    cdef uint8_t[SQUARES] last_drop  # one more than its index
    cdef int i, j, leader
    cdef bint promoted = False
    memset(last_drop, 0, SQUARES)
    for i in range(total):
        leader = -1
        if is_drop(moves[i]):
            if not attacking:
                leader, last_drop[target_of(moves[i])] = last_drop[target_of(moves[i])] - 1, i + 1
        elif is_promotion(moves[i]):
            promoted = True
        elif promoted and should_promote(board, moves[i]):
            # The generator writes a piece's promotions first.
            for j in range(i):
                if moves[j] == moves[i] + PROMOTION:
                    leader = j
        candidates[i] = Candidate(moves[i], 0, leader >= 0, CHECKS_ONLY, 1, False)
        if leader >= 0:
            candidates[leader].next_delayed = i
