# The endings other than mate: repetition (sennichite), the entering king (nyugyoku), and the move limit.

from cython_ext.bitboard cimport Bitboard, bit, count, has, promotion_zone
from cython_ext.board cimport Board, State, in_check, state_number
from cython_ext.pieces cimport BISHOP, GOLD, PAWN, ROOK, WHITE, hand_count, hand_covers, points, seen_by

cdef enum:  # as game.EnteringKingRule
    NO_ENTERING_KING = 0
    CSA_24 = 1
    CSA_24_HANDICAP = 2
    CSA_27 = 3
    CSA_27_HANDICAP = 4
    TRY_RULE = 5

cdef enum Repetition:  # for the side to move
    NO_REPETITION
    REPETITION_DRAW
    REPETITION_WIN  # the opponent has checked all the way round
    REPETITION_LOSS
    SUPERIOR_HAND  # the same board as before, with more in hand
    INFERIOR_HAND


cdef inline Repetition judge_cycle(const State* now, int plies) noexcept nogil:
    cdef bint they_checked = 2 * now.checks_in_a_row >= plies
    cdef bint we_checked = 2 * now[-1].checks_in_a_row >= plies
    if they_checked == we_checked:
        return REPETITION_DRAW
    return REPETITION_WIN if they_checked else REPETITION_LOSS


cdef inline Repetition fourfold_repetition(const Board* board) noexcept nogil:
    """The rule of the game."""
    cdef const State* now = board.now
    cdef int number = now.same_bucket, occurrences = 1
    while number >= now.last_pass:
        if board.states[number].board_key == now.board_key and board.states[number].hand == now.hand:
            occurrences += 1
            if occurrences == 4:
                return judge_cycle(now, state_number(board) - number)
        number = board.states[number].same_bucket
    return NO_REPETITION


cdef inline Repetition repetition(const Board* board, int ply, int* plies) noexcept nogil:
    """The rule for a search `ply` plies from its root: what has come round once can be forced round again.

    That holds only within the search. Before the root, neither side has been asked whether it has something better,
    and a lost piece is lost whatever we play now. `plies` is set to how far back the verdict looks.
    """
    cdef const State* now = board.now
    cdef const State* earlier
    cdef int number = now.same_bucket
    while number >= now.last_pass:
        earlier = &board.states[number]
        if earlier.board_key == now.board_key:
            plies[0] = state_number(board) - number
            if earlier.hand == now.hand:
                if plies[0] <= ply:
                    return judge_cycle(now, plies[0])
                plies[0] = state_number(board)
                return fourfold_repetition(board)
            if plies[0] <= ply and hand_covers(now.hand, earlier.hand):
                return SUPERIOR_HAND
            if plies[0] <= ply and hand_covers(earlier.hand, now.hand):
                return INFERIOR_HAND
        number = earlier.same_bucket
    return NO_REPETITION


cdef inline bint past_move_limit(const Board* board) noexcept nogil:
    return 0 < board.max_moves < board.move_number


cdef inline bint has_scored_try(const Board* board, int side) noexcept nogil:
    """Under the try rule, a king wins on the square where the other began."""
    return board.entering_king_rule == TRY_RULE and board.king[side] == seen_by(side, 36)


cdef inline int points_to_declare(const Board* board) noexcept nogil:
    cdef int rule = board.entering_king_rule
    cdef int needed = 31 if rule <= CSA_24_HANDICAP else 27 if board.turn == WHITE else 28
    if board.turn == WHITE and (rule == CSA_24_HANDICAP or rule == CSA_27_HANDICAP):
        needed -= board.absent_points
    return needed


cdef inline bint has_entered(const Board* board, int side) noexcept nogil:
    """With the king and ten other pieces."""
    return has(promotion_zone(side), board.king[side]) and count(board.side[side] & promotion_zone(side)) > 10


cdef inline bint can_declare(const Board* board) noexcept nogil:
    cdef int us = board.turn, kind
    if not has_entered(board, us) or in_check(board) or not CSA_24 <= board.entering_king_rule <= CSA_27_HANDICAP:
        return False
    cdef Bitboard entered = board.side[us] & promotion_zone(us) & ~bit(board.king[us])
    cdef int total = count(entered) + 4 * count(entered & (board.movers[BISHOP] | board.movers[ROOK]))
    for kind in range(PAWN, GOLD + 1):
        total += hand_count(board.hands[us], kind) * points(kind)
    return total >= points_to_declare(board)
