"""Quiescence search (qsearch): past the last ply, play out the captures, so that no exchange is scored half done."""

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport Board, in_check, is_capture, unmake
from cython_ext.checks cimport gives_check
from cython_ext.exchange cimport capture_value, see_ge
from cython_ext.pieces cimport NO_MOVE, is_promotion, move_t, target_of
from cython_ext.score cimport INFINITE, MATE, MAX_EVAL, NO_SCORE
from cython_ext.table cimport LOWER, UPPER
from searchers.alphabeta._history cimport HistoryRows, history_rows
from searchers.alphabeta._move_picker cimport MovePicker, is_recapture, next_move, start_picking_captures
from searchers.alphabeta._worker cimport (
    TTData, corrected_eval, enter_node, has_mate_in_one, play, probe_tt, store_tt, tt_adjusted_eval, tt_bound_decides,
    update_pv, validate_tt_move,
)
from searchers.thread cimport stopped


cdef inline bint is_worth_trying(
    const Board* board, move_t move, int move_count, int shortfall, int plies_in
) noexcept nogil:
    """`shortfall` is what a move must win for the score to have a hope of reaching alpha."""
    if not is_capture(board, move):
        return False
    if not in_check(board) and not is_recapture(board, move):
        if plies_in >= tuning.QUIESCENCE_FREE_PLIES:
            return False
        if not gives_check(board, move):
            if move_count >= tuning.QUIESCENCE_MOVES:
                return False
            if not is_promotion(move):
                return capture_value(board.piece_on[target_of(move)]) >= shortfall and see_ge(
                    board, move, max(shortfall, 0)
                )
    return see_ge(board, move, -tuning.QUIESCENCE_SEE_MARGIN)


cdef int quiesce(Worker* worker, int alpha, int beta, int ply, int plies_in) noexcept nogil:
    cdef Board* board = &worker.board
    cdef bint is_pv = beta - alpha > 1
    cdef int score = enter_node(worker, ply)
    if score != NO_SCORE:
        return score

    cdef TTData tt
    probe_tt(worker, &tt, ply)
    if not is_pv and tt.depth >= 0 and tt_bound_decides(&tt, beta):
        return tt.score

    # Out of check, the side to move may "stand pat": decline every capture and keep the evaluation.
    cdef int best = -INFINITE, static_eval = -INFINITE
    if not in_check(board):
        static_eval = corrected_eval(worker, &tt)
        best = tt_adjusted_eval(&tt, static_eval)
        if best >= beta:
            return best
        if has_mate_in_one(worker, &tt, ply, is_pv):
            return MATE - ply - 1
        alpha = max(alpha, best)

    cdef HistoryRows rows = history_rows(&worker.history, board)
    cdef MovePicker picker
    cdef move_t move, best_move = NO_MOVE
    cdef int move_count = 0
    validate_tt_move(worker, &tt)
    start_picking_captures(&picker, tt.move)
    while True:
        move = next_move(&picker, &worker.history, &rows, board)
        if not move:
            break
        # In check, every move is tried until one is found that does not lose outright.
        if best >= -MAX_EVAL and not is_worth_trying(
            board, move, move_count, alpha - static_eval - tuning.QUIESCENCE_FUTILITY, plies_in
        ):
            continue
        if stopped(worker.meter):
            return 0
        move_count += 1
        play(worker, move)
        score = -quiesce(worker, -beta, -alpha, ply + 1, plies_in + 1)
        unmake(board)
        best = max(best, score)
        if score > alpha:
            alpha, best_move = score, move
            if is_pv:
                update_pv(&worker.frames[ply].pv, move, &worker.frames[ply + 1].pv)
            if score >= beta:
                break

    if stopped(worker.meter):
        return 0
    if best == -INFINITE:
        return ply - MATE
    store_tt(worker, &tt, ply, best_move, best, 0, LOWER if best >= beta else UPPER)
    return best
