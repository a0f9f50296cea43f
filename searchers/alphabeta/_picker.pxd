# Hands out a node's moves, likeliest first. A stage is generated only when it is reached, as most nodes end early.

from libc.limits cimport INT_MIN
from libc.stdint cimport int16_t

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport Board, in_check, is_capture, piece_after
from cython_ext.exchange cimport capture_value, exchange_at_least
from cython_ext.movegen cimport captures, checks, evasions, is_legal, quiets
from cython_ext.pieces cimport MAX_MOVES, NO_MOVE, is_promotion, kind_of, move_t, origin_of, target_of
from searchers.alphabeta._history cimport Context, History, capture_history, quiet_history
from searchers.alphabeta._policy cimport Outlook, likelihood, look_round
from searchers.alphabeta._terrain cimport holds

cdef enum Stage:
    TABLE_MOVE
    GENERATE
    GOOD_CAPTURES
    KILLER
    GENERATE_QUIETS
    QUIETS
    BAD_CAPTURES
    ALL_LISTED

cdef enum:
    MAX_BAD_CAPTURES = 128

cdef struct Picker:
    Stage stage
    move_t table_move
    move_t killer  # a quiet move that refuted a sibling
    bint captures_only
    bint checks_only  # of the quiet moves
    bint skip_quiets
    bint thorough
    int listed
    int left
    int picked
    int likeliest
    int bad_count
    int bad_next
    move_t[MAX_BAD_CAPTURES] bad_captures
    move_t[MAX_MOVES] moves
    int16_t[MAX_MOVES] likelihoods
    int[MAX_MOVES] ranks  # 1024 * merit - index, so that the best move is found by a plain maximum


cdef inline void start_picking(Picker* picker, move_t table_move, move_t killer, bint thorough) noexcept nogil:
    """`table_move` is legal, or NO_MOVE."""
    picker.stage = TABLE_MOVE if table_move else GENERATE
    picker.table_move = table_move
    picker.killer = killer
    picker.captures_only = picker.checks_only = picker.skip_quiets = False
    picker.thorough = thorough
    picker.bad_count = picker.bad_next = 0


cdef inline void start_picking_captures(Picker* picker, move_t table_move) noexcept nogil:
    """All captures, good or bad; in check, all evasions."""
    start_picking(picker, table_move, NO_MOVE, False)
    picker.captures_only = True


cdef inline void rank(Picker* picker, int index, int merit) noexcept nogil:
    picker.ranks[index] = 1024 * merit - index


cdef inline move_t take_best(Picker* picker) noexcept nogil:
    """The best listed move that has not been handed out already, or NO_MOVE."""
    cdef int i, best
    cdef move_t move
    while picker.left:
        best = INT_MIN
        for i in range(picker.listed):
            best = max(best, picker.ranks[i])
        picker.left -= 1
        picker.picked = -best & 1023
        picker.ranks[picker.picked] = INT_MIN
        move = picker.moves[picker.picked]
        if move != picker.table_move:
            return move
    return NO_MOVE


cdef inline int capture_merit(History* history, const Board* board, move_t move) noexcept nogil:
    cdef int victim = capture_value(board.piece_on[target_of(move)])
    cdef int attacker = min(capture_value(board.piece_on[origin_of(move)]), 2500)
    return 16 * victim - attacker + 2000 * is_promotion(move) + capture_history(history, board, move)[0] // 2


cdef inline void list_captures(Picker* picker, History* history, const Board* board) noexcept nogil:
    cdef int i
    picker.left = picker.listed = captures(board, picker.moves, picker.thorough)
    for i in range(picker.listed):
        rank(picker, i, capture_merit(history, board, picker.moves[i]))


cdef inline void list_evasions(Picker* picker, History* history, Context* context, const Board* board) noexcept nogil:
    cdef int i
    cdef move_t move
    picker.left = picker.listed = evasions(board, picker.moves, picker.thorough)
    for i in range(picker.listed):
        move = picker.moves[i]
        if is_capture(board, move):
            rank(picker, i, 100000 + capture_merit(history, board, move))
        else:
            rank(picker, i, quiet_history(context, piece_after(board, move), move))


cdef inline void list_quiets(Picker* picker, Context* context, const Board* board) noexcept nogil:
    cdef Outlook outlook
    cdef int i, merit, likely, piece, likeliest = INT_MIN, count = quiets(board, picker.moves, picker.thorough)
    cdef move_t move
    look_round(&outlook, board)
    for i in range(count):
        move = picker.moves[i]
        piece = piece_after(board, move)
        likely = picker.likelihoods[i] = likelihood(&outlook, board, move)
        likeliest = max(likeliest, likely)
        merit = tuning.CHECK_BONUS * holds(&outlook.terrain.checking[kind_of(piece)], target_of(move))
        rank(picker, i, merit + tuning.MERIT_PER_LIKELIHOOD * likely + quiet_history(context, piece, move))
    picker.left, picker.listed, picker.likeliest = count, count, likeliest


cdef inline void list_quiet_checks(Picker* picker, Context* context, const Board* board) noexcept nogil:
    cdef int i, merit, count = 0
    cdef move_t move
    for i in range(checks(board, picker.moves, picker.thorough)):
        move = picker.moves[count] = picker.moves[i]
        if not is_capture(board, move):
            merit = tuning.SAFE_CHECK_BONUS * exchange_at_least(board, move, 0)
            rank(picker, count, merit + quiet_history(context, piece_after(board, move), move))
            count += 1
    picker.left = picker.listed = count


cdef inline int surprise(const Picker* picker) noexcept nogil:
    """How much less likely the policy finds the last move handed out than the likeliest; 0 if it was not asked."""
    if picker.stage != QUIETS or picker.checks_only:
        return 0
    return picker.likeliest - picker.likelihoods[picker.picked]


cdef inline move_t next_good_capture(Picker* picker, const Board* board) noexcept nogil:
    cdef move_t move = take_best(picker)
    while move and picker.bad_count < MAX_BAD_CAPTURES:
        if exchange_at_least(board, move, -tuning.GOOD_CAPTURE_LOSS):
            break
        picker.bad_captures[picker.bad_count] = move
        picker.bad_count += 1
        move = take_best(picker)
    return move


cdef inline move_t next_move(Picker* picker, History* history, Context* context, const Board* board) noexcept nogil:
    """NO_MOVE after the last. Each stage falls through to the next when it has run out."""
    cdef move_t move
    if picker.stage == TABLE_MOVE:
        picker.stage = GENERATE
        return picker.table_move
    if picker.stage == GENERATE:
        if in_check(board):
            list_evasions(picker, history, context, board)
        else:
            list_captures(picker, history, board)
        picker.stage = ALL_LISTED if in_check(board) or picker.captures_only else GOOD_CAPTURES
    if picker.captures_only or picker.stage == ALL_LISTED:
        return take_best(picker)
    if picker.stage == GOOD_CAPTURES:
        move = next_good_capture(picker, board)
        if move:
            return move
        picker.stage = KILLER
    if picker.stage == KILLER:
        picker.stage = GENERATE_QUIETS
        move = picker.killer
        if move and move != picker.table_move and not is_capture(board, move) and is_legal(board, move):
            return move
    if picker.stage == GENERATE_QUIETS and not picker.skip_quiets:
        if picker.checks_only:
            list_quiet_checks(picker, context, board)
        else:
            list_quiets(picker, context, board)
        picker.stage = QUIETS
    if picker.stage == QUIETS and not picker.skip_quiets:
        move = take_best(picker)
        while move and move == picker.killer:
            move = take_best(picker)
        if move:
            return move
    picker.stage = BAD_CAPTURES
    if picker.bad_next == picker.bad_count:
        return NO_MOVE
    picker.bad_next += 1
    return picker.bad_captures[picker.bad_next - 1]
