# Pruning of single moves: futility pruning of all the quiet ones, and then of each move by the odds against it.

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport in_check, is_capture, key_after
from cython_ext.checks cimport gives_check
from cython_ext.exchange cimport see_ge
from cython_ext.pieces cimport move_t
from cython_ext.score cimport INFINITE, MAX_EVAL, is_decisive
from cython_ext.table cimport LOWER, prefetch_entry
from searchers.alphabeta._logarithms cimport times_log
from searchers.alphabeta._move_picker cimport QUIETS, MovePicker, next_move
from searchers.alphabeta._node cimport Candidate, Node
from searchers.alphabeta._odds cimport futility_odds, odds_against


cdef inline int quiet_futility_value(Node* node) noexcept nogil:
    """The most to hope for from a quiet move that gives no check. Below alpha, such moves are not even generated."""
    if node.is_pv or in_check(node.board) or is_decisive(node.alpha) or node.depth >= tuning.FUTILITY_DEPTH:
        return INFINITE
    if node.tt.bound & LOWER and node.tt.score > node.alpha:
        return INFINITE
    return node.frame.static_eval + tuning.NODE_FUTILITY_BASE + tuning.NODE_FUTILITY_PER_DEPTH * max(0, node.depth - 2)


cdef inline void skip_futile_quiets(Node* node, MovePicker* picker) noexcept nogil:
    cdef int futility_value = quiet_futility_value(node)
    if futility_value <= node.alpha:
        picker.checks_only, node.best = True, futility_value


cdef inline int longest_odds(const Node* node, move_t move) noexcept nogil:
    """At which a move is still searched. None is skipped while the node looks lost, or we would report false mates."""
    if node.best < -MAX_EVAL or move == node.tt.move:
        return INFINITE
    return (
        tuning.PRUNING_ODDS_BASE
        + times_log(tuning.PRUNING_ODDS_PER_LOG_DEPTH, node.depth)
        + tuning.PRUNING_ODDS_PER_DEPTH * node.depth
        + tuning.PRUNING_ODDS_ON_PV * node.is_pv
    )


cdef inline bint is_pruned(const Node* node, MovePicker* picker, Candidate* candidate) noexcept nogil:
    """Fills in the candidate."""
    candidate.captures = is_capture(node.board, candidate.move)
    candidate.checks = gives_check(node.board, candidate.move)
    candidate.odds = odds_against(node, picker, candidate)
    cdef int limit = longest_odds(node, candidate.move) - futility_odds(node, candidate)
    # Late move pruning (LMP): the quiet moves that follow have longer odds still.
    picker.skip_quiets |= picker.stage == QUIETS and candidate.odds > limit + tuning.LMP_MARGIN
    if candidate.odds <= limit and not see_ge(node.board, candidate.move, 0):
        candidate.odds += tuning.ODDS_OF_LOSS
        if candidate.odds <= limit and not see_ge(node.board, candidate.move, -tuning.HEAVY_LOSS):
            candidate.odds += tuning.ODDS_OF_HEAVY_LOSS
    return candidate.odds > limit


cdef inline bint next_candidate(Node* node, MovePicker* picker, Candidate* candidate) noexcept nogil:
    """The next move that is worth a search."""
    while True:
        candidate.move = next_move(picker, &node.worker.history, &node.rows, node.board)
        if not candidate.move:
            return False
        if candidate.move == node.frame.excluded:
            continue
        node.move_count += 1
        # A cache miss takes longer than making the move, so ask now, even if the move is then pruned.
        prefetch_entry(&node.worker.table, key_after(node.board, candidate.move))
        if not node.worker.selective or (node.move_count == 1 and node.best == -INFINITE):
            return True
        if not is_pruned(node, picker, candidate):
            return True
