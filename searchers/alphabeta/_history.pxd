# What one thread has learned in this game about which moves tend to be good.

from libc.stdint cimport int16_t
from libc.stdlib cimport abs

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport Board, State, is_capture, piece_after
from cython_ext.pieces cimport KINDS, PIECES, PROMOTION, SQUARES, kind_of, move_t, target_of

cdef enum:
    LANDINGS = 10 * SQUARES

cdef struct History:
    int16_t quiet[2][2 * PROMOTION]  # [side][move]
    int16_t capture[PIECES][SQUARES][KINDS]  # [piece][target][victim]
    int16_t continuation[2][2][LANDINGS + 1][LANDINGS]  # [plies back - 1][side][earlier landing][landing]

cdef struct Context:  # the rows that score a node's quiet moves
    int16_t* quiet
    int16_t* reply  # to the opponent's last move
    int16_t* follow_up  # to our own


cdef inline int landing(int piece, int target) noexcept nogil:
    """A number for a piece's way of moving and its square. One hex digit for each kind; all golds share one."""
    return <int>(0x0986666765432100ULL >> 4 * kind_of(piece) & 15) * SQUARES + target


cdef inline int last_landing(const State* state) noexcept nogil:
    return landing(state.moved, target_of(state.move)) if state.moved else LANDINGS


cdef inline Context context_at(History* history, const State* state, int side) noexcept nogil:
    return Context(
        &history.quiet[side][0],
        &history.continuation[0][side][last_landing(state)][0],
        &history.continuation[1][side][last_landing(state - 1)][0],
    )


cdef inline Context context_of(History* history, const Board* board) noexcept nogil:
    return context_at(history, board.now, board.turn)


cdef inline int quiet_history(const Context* context, int piece, move_t move) noexcept nogil:
    cdef int place = landing(piece, target_of(move))
    cdef int weighed = tuning.REPLY_WEIGHT * context.reply[place] + tuning.FOLLOW_UP_WEIGHT * context.follow_up[place]
    return context.quiet[move] + (weighed >> 4)


cdef inline int16_t* capture_history(History* history, const Board* board, move_t move) noexcept nogil:
    return &history.capture[piece_after(board, move)][target_of(move)][kind_of(board.piece_on[target_of(move)])]


cdef inline int bonus_for(int depth) noexcept nogil:
    return min(tuning.BONUS_PER_DEPTH * depth - tuning.BONUS_OFFSET, tuning.BONUS_LIMIT)


cdef inline int malus_for(int depth) noexcept nogil:
    return -min(tuning.MALUS_PER_DEPTH * depth - tuning.BONUS_OFFSET, tuning.BONUS_LIMIT)


cdef inline void nudge(int16_t* value, int bonus, int limit) noexcept nogil:
    """The nearer a value is to its limit, the less it moves, so old lessons fade."""
    value[0] += bonus - value[0] * abs(bonus) // limit


cdef inline void reward_quiet(Context context, int piece, move_t move, int bonus) noexcept nogil:
    cdef int place = landing(piece, target_of(move))
    nudge(&context.quiet[move], bonus, tuning.HISTORY_LIMIT)
    nudge(&context.reply[place], bonus, tuning.HISTORY_LIMIT)
    nudge(&context.follow_up[place], bonus, tuning.HISTORY_LIMIT)


cdef inline void reward(History* history, const Board* board, move_t move, int bonus) noexcept nogil:
    if is_capture(board, move):
        nudge(capture_history(history, board, move), bonus, tuning.HISTORY_LIMIT)
    else:
        reward_quiet(context_of(history, board), piece_after(board, move), move, bonus)


cdef inline bint follows_quiet_move(const Board* board) noexcept nogil:
    return board.now.moved and not board.now.captured


cdef inline void reward_last_move(History* history, const Board* board, int bonus) noexcept nogil:
    if follows_quiet_move(board):
        reward_quiet(context_at(history, board.now - 1, board.turn ^ 1), board.now.moved, board.now.move, bonus)


cdef inline void note_swing(History* history, const Board* board, int swing) noexcept nogil:
    """A quiet move that raised the evaluation is worth trying early. Most lower it, as they hand over the turn."""
    cdef int bonus = max(-tuning.SWING_LIMIT, min(swing + tuning.SWING_OFFSET, tuning.SWING_LIMIT))
    bonus = bonus * tuning.SWING_SHARE >> 4
    if follows_quiet_move(board):
        nudge(&history.quiet[board.turn ^ 1][board.now.move], bonus, tuning.HISTORY_LIMIT)
