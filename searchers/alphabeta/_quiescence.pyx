"""Quiescence: past the last ply, play out the captures, so that no position is scored in mid-exchange."""

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport Board, in_check, is_capture, unmake
from cython_ext.checks cimport gives_check
from cython_ext.exchange cimport capture_value, exchange_at_least
from cython_ext.pieces cimport NO_MOVE, is_promotion, move_t, target_of
from cython_ext.score cimport INFINITE, MATE, MAX_EVAL, NO_SCORE
from cython_ext.table cimport LOWER, UPPER
from searchers.alphabeta._history cimport Context, context_of
from searchers.alphabeta._picker cimport Picker, next_move, start_picking_captures
from searchers.alphabeta._worker cimport (
    Recall, best_guess, check_table_move, corrected_eval, enter_node, extend_line, mates_at_once, play, recall,
    remember, settles,
)
from searchers.thread cimport stopped


cdef inline bint is_worth_trying(
    const Board* board, move_t move, int tried, int shortfall, int plies_in
) noexcept nogil:
    """`shortfall` is what a move must win for the score to have a hope of reaching alpha."""
    if not is_capture(board, move):
        return False
    if not in_check(board) and target_of(move) != target_of(board.now.move):
        if plies_in >= tuning.QUIESCENCE_FREE_PLIES:
            return False
        if not gives_check(board, move):
            if tried >= tuning.QUIESCENCE_MOVES:
                return False
            if not is_promotion(move):
                return capture_value(board.piece_on[target_of(move)]) >= shortfall and exchange_at_least(
                    board, move, max(shortfall, 0)
                )
    return exchange_at_least(board, move, -tuning.QUIESCENCE_LOSS)


cdef int quiesce(Worker* worker, int alpha, int beta, int ply, int plies_in) noexcept nogil:
    cdef Board* board = &worker.board
    cdef bint is_pv = beta - alpha > 1
    cdef int score = enter_node(worker, ply)
    if score != NO_SCORE:
        return score

    cdef Recall known
    recall(worker, &known, ply)
    if not is_pv and known.depth >= 0 and settles(&known, beta):
        return known.score

    # Out of check, the side to move may "stand pat": decline every capture and keep the evaluation.
    cdef int best = -INFINITE, static_eval = -INFINITE
    if not in_check(board):
        static_eval = corrected_eval(worker, &known)
        best = best_guess(&known, static_eval)
        if best >= beta:
            return best
        if mates_at_once(worker, &known, ply, is_pv):
            return MATE - ply - 1
        alpha = max(alpha, best)

    cdef Context context = context_of(&worker.history, board)
    cdef Picker picker
    cdef move_t move, best_move = NO_MOVE
    cdef int tried = 0
    check_table_move(worker, &known)
    start_picking_captures(&picker, known.move)
    while True:
        move = next_move(&picker, &worker.history, &context, board)
        if not move:
            break
        # In check, every move is tried until one is found that does not lose outright.
        if best >= -MAX_EVAL and not is_worth_trying(
            board, move, tried, alpha - static_eval - tuning.QUIESCENCE_FUTILITY, plies_in
        ):
            continue
        if stopped(worker.meter):
            return 0
        tried += 1
        play(worker, move)
        score = -quiesce(worker, -beta, -alpha, ply + 1, plies_in + 1)
        unmake(board)
        best = max(best, score)
        if score > alpha:
            alpha, best_move = score, move
            if is_pv:
                extend_line(&worker.frames[ply].pv, move, &worker.frames[ply + 1].pv)
            if score >= beta:
                break

    if stopped(worker.meter):
        return 0
    if best == -INFINITE:
        return ply - MATE
    remember(worker, &known, ply, best_move, best, 0, LOWER if best >= beta else UPPER)
    return best
