# The history heuristic (Schaeffer, 1989): which moves have caused cutoffs so far in this game. Each thread has its own
# tables: the butterfly history, the capture history, and the continuation history for one and two plies back.

from libc.stdint cimport int16_t
from libc.stdlib cimport abs

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport Board, State, is_capture, piece_after
from cython_ext.pieces cimport KINDS, PIECES, PROMOTION, SQUARES, kind_of, move_t, target_of

cdef enum:
    PIECE_TO_SIZE = 10 * SQUARES

cdef struct History:
    int16_t butterfly[2][2 * PROMOTION]  # [side][move]
    int16_t capture[PIECES][SQUARES][KINDS]  # [piece][target][victim]
    int16_t continuation[2][2][PIECE_TO_SIZE + 1][PIECE_TO_SIZE]  # [plies back - 1][side][earlier piece_to][piece_to]

cdef struct HistoryRows:  # the rows that score a node's quiet moves
    int16_t* butterfly
    int16_t* countermove  # continuation history after the opponent's last move
    int16_t* follow_up  # and after our own


cdef inline int piece_to(int piece, int target) noexcept nogil:
    """A number for a piece's way of moving and its square. One hex digit for each kind; all golds share one."""
    return <int>(0x0986666765432100ULL >> 4 * kind_of(piece) & 15) * SQUARES + target


cdef inline int last_piece_to(const State* state) noexcept nogil:
    return piece_to(state.moved, target_of(state.move)) if state.moved else PIECE_TO_SIZE


cdef inline HistoryRows history_rows_at(History* history, const State* state, int side) noexcept nogil:
    return HistoryRows(
        &history.butterfly[side][0],
        &history.continuation[0][side][last_piece_to(state)][0],
        &history.continuation[1][side][last_piece_to(state - 1)][0],
    )


cdef inline HistoryRows history_rows(History* history, const Board* board) noexcept nogil:
    return history_rows_at(history, board.now, board.turn)


cdef inline int quiet_history(const HistoryRows* rows, int piece, move_t move) noexcept nogil:
    cdef int index = piece_to(piece, target_of(move))
    cdef int continuation = (
        tuning.COUNTERMOVE_WEIGHT * rows.countermove[index] + tuning.FOLLOW_UP_WEIGHT * rows.follow_up[index]
    )
    return rows.butterfly[move] + (continuation >> 4)


cdef inline int16_t* capture_history(History* history, const Board* board, move_t move) noexcept nogil:
    return &history.capture[piece_after(board, move)][target_of(move)][kind_of(board.piece_on[target_of(move)])]


cdef inline int history_bonus(int depth) noexcept nogil:
    return min(tuning.BONUS_PER_DEPTH * depth - tuning.BONUS_OFFSET, tuning.BONUS_LIMIT)


cdef inline int history_malus(int depth) noexcept nogil:
    return -min(tuning.MALUS_PER_DEPTH * depth - tuning.BONUS_OFFSET, tuning.BONUS_LIMIT)


cdef inline void apply_gravity(int16_t* value, int bonus, int limit) noexcept nogil:
    """History gravity: add a bonus or a malus, scaled down near the limit, so that old results fade."""
    value[0] += bonus - value[0] * abs(bonus) // limit


cdef inline void update_quiet_history(HistoryRows rows, int piece, move_t move, int bonus) noexcept nogil:
    cdef int index = piece_to(piece, target_of(move))
    apply_gravity(&rows.butterfly[move], bonus, tuning.HISTORY_LIMIT)
    apply_gravity(&rows.countermove[index], bonus, tuning.HISTORY_LIMIT)
    apply_gravity(&rows.follow_up[index], bonus, tuning.HISTORY_LIMIT)


cdef inline void update_history(History* history, const Board* board, move_t move, int bonus) noexcept nogil:
    if is_capture(board, move):
        apply_gravity(capture_history(history, board, move), bonus, tuning.HISTORY_LIMIT)
    else:
        update_quiet_history(history_rows(history, board), piece_after(board, move), move, bonus)


cdef inline bint follows_quiet_move(const Board* board) noexcept nogil:
    return board.now.moved and not board.now.captured


cdef inline void update_last_move_history(History* history, const Board* board, int bonus) noexcept nogil:
    if follows_quiet_move(board):
        update_quiet_history(
            history_rows_at(history, board.now - 1, board.turn ^ 1), board.now.moved, board.now.move, bonus
        )


cdef inline void update_from_eval_change(History* history, const Board* board, int change) noexcept nogil:
    """A quiet move that raised the evaluation is worth trying early. Most lower it, as they hand over the turn."""
    cdef int bonus = max(-tuning.EVAL_CHANGE_LIMIT, min(change + tuning.EVAL_CHANGE_OFFSET, tuning.EVAL_CHANGE_LIMIT))
    bonus = bonus * tuning.EVAL_CHANGE_SHARE >> 4
    if follows_quiet_move(board):
        apply_gravity(&history.butterfly[board.turn ^ 1][board.now.move], bonus, tuning.HISTORY_LIMIT)
