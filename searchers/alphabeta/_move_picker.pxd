# Move ordering: the TT move, good captures, the killer move, quiet moves by policy and history, bad captures.
# A stage is generated only when it is reached, as most nodes end early.

from libc.limits cimport INT_MIN
from libc.stdint cimport int8_t, int16_t

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport Board, in_check, is_capture, piece_after
from cython_ext.exchange cimport capture_value, see_ge
from cython_ext.movegen cimport captures, checks, evasions, is_legal, quiets
from cython_ext.pieces cimport MAX_MOVES, NO_MOVE, is_promotion, kind_of, move_t, origin_of, target_of
from searchers.alphabeta._history cimport History, HistoryRows, capture_history, quiet_history
from searchers.policy cimport PositionFeatures, find_logits, find_position_features, holds

cdef enum Stage:
    TT_MOVE
    GENERATE
    GOOD_CAPTURES
    KILLER
    GENERATE_QUIETS
    QUIETS
    BAD_CAPTURES
    ALL_LISTED

cdef enum:
    MAX_BAD_CAPTURES = 128

cdef struct MovePicker:
    Stage stage
    const int8_t* policy  # its weights
    move_t tt_move
    move_t killer  # a quiet move that refuted a sibling
    bint captures_only
    bint checks_only  # of the quiet moves
    bint skip_quiets
    int listed
    int left
    int picked
    int max_logit
    int bad_count
    int bad_next
    move_t[MAX_BAD_CAPTURES] bad_captures
    move_t[MAX_MOVES] moves
    int16_t[MAX_MOVES] logits
    int[MAX_MOVES] sort_keys  # 1024 * score - index, so that the best move is found by a plain maximum


cdef inline void start_picking(
    MovePicker* picker, const int8_t* policy, move_t tt_move, move_t killer
) noexcept nogil:
    """`tt_move` is legal, or NO_MOVE."""
    picker.stage = TT_MOVE if tt_move else GENERATE
    picker.policy = policy
    picker.tt_move = tt_move
    picker.killer = killer
    picker.captures_only = picker.checks_only = picker.skip_quiets = False
    picker.bad_count = picker.bad_next = 0


cdef inline void start_picking_captures(MovePicker* picker, move_t tt_move) noexcept nogil:
    """All captures, good or bad; in check, all evasions."""
    start_picking(picker, NULL, tt_move, NO_MOVE)
    picker.captures_only = True


cdef inline void set_score(MovePicker* picker, int index, int score) noexcept nogil:
    picker.sort_keys[index] = 1024 * score - index


cdef inline move_t take_best(MovePicker* picker) noexcept nogil:
    """The best listed move that has not been handed out already, or NO_MOVE."""
    cdef int i, best
    cdef move_t move
    while picker.left:
        best = INT_MIN
        for i in range(picker.listed):
            best = max(best, picker.sort_keys[i])
        picker.left -= 1
        picker.picked = -best & 1023
        picker.sort_keys[picker.picked] = INT_MIN
        move = picker.moves[picker.picked]
        if move != picker.tt_move:
            return move
    return NO_MOVE


cdef inline bint is_recapture(const Board* board, move_t capture) noexcept nogil:
    return target_of(capture) == target_of(board.now.move)


cdef inline int capture_score(History* history, const Board* board, move_t move) noexcept nogil:
    """MVV-LVA, and the capture history."""
    cdef int victim = capture_value(board.piece_on[target_of(move)])
    cdef int attacker = min(capture_value(board.piece_on[origin_of(move)]), 2500)
    return (
        16 * victim - attacker + 2000 * is_promotion(move) + tuning.RECAPTURE_BONUS * is_recapture(board, move)
        + (tuning.CAPTURE_HISTORY_WEIGHT * capture_history(history, board, move)[0] >> 4)
    )


cdef inline void score_captures(MovePicker* picker, History* history, const Board* board) noexcept nogil:
    cdef int i
    picker.left = picker.listed = captures(board, picker.moves, False)
    for i in range(picker.listed):
        set_score(picker, i, capture_score(history, board, picker.moves[i]))


cdef inline void score_evasions(
    MovePicker* picker, History* history, HistoryRows* rows, const Board* board
) noexcept nogil:
    cdef int i
    cdef move_t move
    picker.left = picker.listed = evasions(board, picker.moves, False)
    for i in range(picker.listed):
        move = picker.moves[i]
        if is_capture(board, move):
            set_score(picker, i, 100000 + capture_score(history, board, move))
        else:
            set_score(picker, i, quiet_history(rows, piece_after(board, move), move))


cdef inline void score_quiets(MovePicker* picker, HistoryRows* rows, const Board* board) noexcept nogil:
    cdef PositionFeatures position
    cdef int i, score, logit, piece, max_logit = INT_MIN, count = quiets(board, picker.moves, False)
    cdef move_t move
    find_position_features(&position, board)
    find_logits(picker.policy, &position, board, picker.moves, count, picker.logits)
    for i in range(count):
        move = picker.moves[i]
        piece = piece_after(board, move)
        logit = picker.logits[i]
        max_logit = max(max_logit, logit)
        score = tuning.CHECK_BONUS * holds(&position.maps.checking[kind_of(piece)], target_of(move))
        set_score(picker, i, score + tuning.SCORE_PER_LOGIT * logit + quiet_history(rows, piece, move))
    picker.left, picker.listed, picker.max_logit = count, count, max_logit


cdef inline void score_quiet_checks(MovePicker* picker, HistoryRows* rows, const Board* board) noexcept nogil:
    cdef int i, score, count = 0
    cdef move_t move
    for i in range(checks(board, picker.moves, False)):
        move = picker.moves[count] = picker.moves[i]
        if not is_capture(board, move):
            score = tuning.SAFE_CHECK_BONUS * see_ge(board, move, 0)
            set_score(picker, count, score + quiet_history(rows, piece_after(board, move), move))
            count += 1
    picker.left = picker.listed = count


cdef inline int policy_gap(const MovePicker* picker) noexcept nogil:
    """The highest logit less that of the last quiet move handed out."""
    return picker.max_logit - picker.logits[picker.picked]


cdef inline move_t next_good_capture(MovePicker* picker, const Board* board) noexcept nogil:
    cdef move_t move = take_best(picker)
    while move and picker.bad_count < MAX_BAD_CAPTURES:
        if see_ge(board, move, -tuning.GOOD_CAPTURE_SEE_MARGIN):
            break
        picker.bad_captures[picker.bad_count] = move
        picker.bad_count += 1
        move = take_best(picker)
    return move


cdef inline move_t next_move(
    MovePicker* picker, History* history, HistoryRows* rows, const Board* board
) noexcept nogil:
    """NO_MOVE after the last. Each stage falls through to the next when it has run out."""
    cdef move_t move
    if picker.stage == TT_MOVE:
        picker.stage = GENERATE
        return picker.tt_move
    if picker.stage == GENERATE:
        if in_check(board):
            score_evasions(picker, history, rows, board)
        else:
            score_captures(picker, history, board)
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
        if move and move != picker.tt_move and not is_capture(board, move) and is_legal(board, move):
            return move
    if picker.stage == GENERATE_QUIETS and not picker.skip_quiets:
        if picker.checks_only:
            score_quiet_checks(picker, rows, board)
        else:
            score_quiets(picker, rows, board)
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
