# The position as the searches see it, with make and unmake.

from libc.stdint cimport uint8_t, uint16_t, uint64_t

from cython_ext.bitboard cimport Bitboard, around, between, bit, pop_first, reach, several
from cython_ext.intrinsics cimport require
from cython_ext.pieces cimport (
    BISHOP, EMPTY, GOLD, KING, KNIGHT, LANCE, PASS, PAWN, PIECES, PROMOTED, ROOK, SILVER, SQUARES, Hand, dropped_kind,
    hand_kind, is_drop, is_promotion, kind_of, move_t, one_in_hand, origin_of, piece_of, side_of, target_of,
)

cdef enum:
    HISTORY_BUCKETS = 2048
    MAX_STATES = 65536  # they are linked by 16-bit numbers

cdef struct State:  # one for each ply of the game and the search, in one cache line
    Bitboard checkers
    Bitboard pinned  # the only piece, of either side, between the king to move and an enemy slider
    uint64_t board_key  # the pieces on the board and the turn
    uint64_t hand_key  # both hands
    Hand hand  # of the side to move
    move_t move  # that led here
    uint8_t moved  # the piece, as it stands after the move
    uint8_t captured
    uint16_t checks_in_a_row  # given by the side that just moved
    uint16_t same_bucket  # the last earlier state whose board key may be the same, or 0
    uint16_t last_pass  # no repetition reaches back past this state

cdef struct Board:
    Bitboard occupied
    Bitboard side[2]
    # By how they move: GOLD holds promoted small pieces, BISHOP horses, ROOK dragons, and KING the last two too.
    Bitboard movers[KING + 1]
    uint8_t piece_on[SQUARES + 1]
    Hand hands[2]
    int king[2]
    int turn
    int move_number
    int entering_king_rule
    int max_moves
    int absent_pieces  # of the 38 beside the kings, as in a handicap game
    int absent_points
    State* now
    State* states  # 0 and 1 are blank, so that looking two plies back is always safe
    int capacity
    uint16_t latest[HISTORY_BUCKETS]  # the last state in each bucket of board keys

cdef struct Zobrist:  # Zobrist hashing (Zobrist, 1970)
    uint64_t piece[PIECES][SQUARES]  # EMPTY has zeros
    uint64_t hand[2][8]  # added once for each piece held
    uint64_t turn

cdef Zobrist zobrist

# A zeroed Board is set up by `reserve`, `place` and filling in hands and turn, and then `begin`.
cdef bint reserve(Board* board, int plies) noexcept nogil
cdef void begin(Board* board) noexcept nogil
cdef bint copy_board(Board* board, const Board* source, int plies) noexcept nogil
cdef void release(Board* board) noexcept nogil


cdef inline uint64_t key_of(const State* state) noexcept nogil:
    return state.board_key ^ state.hand_key

cdef inline int state_number(const Board* board) noexcept nogil:
    return <int>(board.now - board.states)

cdef inline int plies_played(const Board* board) noexcept nogil:
    return state_number(board) - 2

cdef inline bint in_check(const Board* board) noexcept nogil:
    return board.now.checkers != 0

cdef inline Bitboard pieces(const Board* board, int side, int mover) noexcept nogil:
    return board.side[side] & board.movers[mover]

cdef inline bint is_capture(const Board* board, move_t move) noexcept nogil:
    return board.piece_on[target_of(move)] != EMPTY

cdef inline int piece_after(const Board* board, move_t move) noexcept nogil:
    """The piece that the move leaves on its target."""
    if is_drop(move):
        return piece_of(board.turn, dropped_kind(move))
    return board.piece_on[origin_of(move)] + PROMOTED * is_promotion(move)


cdef inline void toggle(Board* board, int piece, int square) noexcept nogil:
    cdef Bitboard square_bit = bit(square)
    cdef int nibble = 4 * kind_of(piece)
    board.occupied ^= square_bit
    board.side[side_of(piece)] ^= square_bit
    # One hex digit for each kind names its set of movers; a second one adds horses and dragons to KING.
    board.movers[0x0657777876543210ULL >> nibble & 15] ^= square_bit
    board.movers[0x0880000000000000ULL >> nibble & 15] ^= square_bit

cdef inline void place(Board* board, int piece, int square) noexcept nogil:
    toggle(board, piece, square)
    board.piece_on[square] = piece
    if kind_of(piece) == KING:
        board.king[side_of(piece)] = square

cdef inline void lift(Board* board, int piece, int square) noexcept nogil:
    toggle(board, piece, square)
    board.piece_on[square] = EMPTY


cdef inline Bitboard step_attackers(const Board* board, int side, int square) noexcept nogil:
    """Pieces that would attack `square` in one step if they were `side`'s: look back from it as the other side."""
    cdef int other = side ^ 1
    return (
        reach(other, PAWN, square) & board.movers[PAWN]
        | reach(other, KNIGHT, square) & board.movers[KNIGHT]
        | reach(other, SILVER, square) & board.movers[SILVER]
        | reach(other, GOLD, square) & board.movers[GOLD]
        | around(square) & board.movers[KING]
    )

cdef inline Bitboard snipers(const Board* board, int side, int square) noexcept nogil:
    """Sliders of `side` that would attack `square` on an empty board."""
    return board.side[side] & (
        reach(side ^ 1, LANCE, square) & board.movers[LANCE]
        | reach(0, BISHOP, square) & board.movers[BISHOP]
        | reach(0, ROOK, square) & board.movers[ROOK]
    )

cdef inline void enter_state(Board* board) noexcept nogil:
    """Finish a new state: find checks and pins, and link it into the history."""
    cdef State* state = board.now
    cdef int king = board.king[board.turn], enemy = board.turn ^ 1, sniper
    cdef Bitboard checkers = step_attackers(board, enemy, king) & board.side[enemy]
    cdef Bitboard sliders = snipers(board, enemy, king), blockers, pinned = 0
    while sliders:
        sniper = pop_first(&sliders)
        blockers = between(king, sniper) & board.occupied
        if not blockers:
            checkers |= bit(sniper)
        elif not several(blockers):
            pinned |= blockers
    state.checkers = checkers
    state.pinned = pinned
    state.hand = board.hands[board.turn]
    state.checks_in_a_row = state[-2].checks_in_a_row + 1 if checkers else 0
    state.same_bucket = board.latest[state.board_key % HISTORY_BUCKETS]
    board.latest[state.board_key % HISTORY_BUCKETS] = state_number(board)

cdef inline void advance(Board* board) noexcept nogil:
    require(state_number(board) + 1 < board.capacity)
    board.now += 1
    board.turn ^= 1
    board.move_number += 1

cdef inline void retreat(Board* board) noexcept nogil:
    require(plies_played(board) > 0)
    board.latest[board.now.board_key % HISTORY_BUCKETS] = board.now.same_bucket
    board.now -= 1
    board.turn ^= 1
    board.move_number -= 1


cdef inline uint64_t key_after(const Board* board, move_t move) noexcept nogil:
    """The key that `make` would give, in time to prefetch its table entry."""
    cdef int origin = origin_of(move), target = target_of(move), captured = board.piece_on[target]
    cdef uint64_t board_key = board.now.board_key ^ zobrist.turn ^ zobrist.piece[piece_after(board, move)][target]
    if is_drop(move):
        return board_key ^ (board.now.hand_key - zobrist.hand[board.turn][dropped_kind(move)])
    board_key ^= zobrist.piece[board.piece_on[origin]][origin] ^ zobrist.piece[captured][target]
    return board_key ^ (board.now.hand_key + zobrist.hand[board.turn][hand_kind(captured)])

cdef inline void make(Board* board, move_t move) noexcept nogil:
    """Play a legal move. The caller has reserved room for it."""
    cdef int us = board.turn, origin = origin_of(move), target = target_of(move), piece, captured = EMPTY
    cdef uint64_t board_key = board.now.board_key ^ zobrist.turn, hand_key = board.now.hand_key
    if is_drop(move):
        piece = piece_of(us, dropped_kind(move))
        board.hands[us] -= one_in_hand(dropped_kind(move))
        hand_key -= zobrist.hand[us][dropped_kind(move)]
    else:
        piece = board.piece_on[origin]
        captured = board.piece_on[target]
        require(piece != EMPTY and side_of(piece) == us and kind_of(captured) != KING)
        lift(board, piece, origin)
        board_key ^= zobrist.piece[piece][origin]
        piece += PROMOTED * is_promotion(move)
        if captured:
            toggle(board, captured, target)
            board.hands[us] += one_in_hand(hand_kind(captured))
            board_key ^= zobrist.piece[captured][target]
            hand_key += zobrist.hand[us][hand_kind(captured)]
    place(board, piece, target)

    advance(board)
    cdef State* state = board.now
    state.board_key = board_key ^ zobrist.piece[piece][target]
    state.hand_key = hand_key
    state.move = move
    state.moved = piece
    state.captured = captured
    state.last_pass = state[-1].last_pass
    enter_state(board)

cdef inline void unmake(Board* board) noexcept nogil:
    cdef move_t move = board.now.move
    cdef int piece = board.now.moved, captured = board.now.captured, target = target_of(move)
    retreat(board)
    lift(board, piece, target)
    if is_drop(move):
        board.hands[board.turn] += one_in_hand(dropped_kind(move))
        return
    place(board, piece - PROMOTED * is_promotion(move), origin_of(move))
    if captured:
        place(board, captured, target)
        board.hands[board.turn] -= one_in_hand(hand_kind(captured))

cdef inline void make_pass(Board* board) noexcept nogil:
    """The null move."""
    advance(board)
    cdef State* state = board.now
    state.board_key = state[-1].board_key ^ zobrist.turn
    state.hand_key = state[-1].hand_key
    state.move = PASS
    state.moved = state.captured = EMPTY
    state.last_pass = state_number(board)
    enter_state(board)

cdef inline void unmake_pass(Board* board) noexcept nogil:
    retreat(board)
