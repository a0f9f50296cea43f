# Pruning of single moves at shallow depth: late move pruning, and futility, history, policy and SEE pruning.

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport in_check, is_capture, key_after, piece_after
from cython_ext.checks cimport gives_check
from cython_ext.exchange cimport see_ge
from cython_ext.pieces cimport move_t
from cython_ext.score cimport INFINITE, MAX_EVAL, is_decisive
from cython_ext.table cimport LOWER, prefetch_entry
from searchers.alphabeta._history cimport capture_history, quiet_history
from searchers.alphabeta._move_picker cimport MovePicker, next_move, policy_gap
from searchers.alphabeta._node cimport Candidate, Node
from searchers.alphabeta._reductions cimport estimated_reduction


cdef inline void init_candidate(Node* node, Candidate* candidate, move_t move, int gap) noexcept nogil:
    candidate.move, candidate.policy_gap = move, gap
    # A cache miss takes longer than making the move, so ask now, even if the move is then pruned.
    prefetch_entry(&node.worker.table, key_after(node.board, move))
    candidate.captures = is_capture(node.board, move)
    candidate.checks = gives_check(node.board, move)
    if candidate.captures:
        candidate.history = capture_history(&node.worker.history, node.board, move)[0]
    else:
        candidate.history = quiet_history(&node.rows, piece_after(node.board, move), move)
    candidate.reduction = estimated_reduction(node, candidate)


cdef inline bint late_move_pruning(Node* node) noexcept nogil:
    """LMP: with good ordering, a quiet move this far down the list is hardly ever best."""
    cdef int enough = tuning.LMP_BASE + (tuning.LMP_GROWTH * node.depth * node.depth >> 4)
    return node.move_count >= (enough if node.improving else enough // 2)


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


cdef inline bint is_pruned(Node* node, Candidate* candidate) noexcept nogil:
    """For the depth left, it loses too much by SEE, ranks too low by history or policy, or is futile."""
    if candidate.checks:
        return not see_ge(node.board, candidate.move, -tuning.SEE_CHECK_PER_DEPTH * node.depth)
    if candidate.captures:
        return not see_ge(node.board, candidate.move, -tuning.SEE_CAPTURE_PER_DEPTH * node.depth)
    if candidate.history < -tuning.HISTORY_PRUNING_PER_DEPTH * node.depth:
        return True
    if candidate.policy_gap > tuning.POLICY_PRUNING_BASE + tuning.POLICY_PRUNING_PER_DEPTH * node.depth:
        return True
    cdef int depth = max(0, node.depth - 1 - candidate.reduction // tuning.PLY)
    if not in_check(node.board) and depth < tuning.FUTILITY_DEPTH:
        if node.frame.static_eval + tuning.FUTILITY_BASE + tuning.FUTILITY_PER_DEPTH * depth <= node.alpha:
            return True
    cdef int loss = tuning.SEE_QUIET_BASE + tuning.SEE_QUIET_PER_DEPTH_SQUARED * depth * depth
    return not see_ge(node.board, candidate.move, -max(0, loss))


cdef inline bint next_candidate(Node* node, MovePicker* picker, Candidate* candidate) noexcept nogil:
    """The next move that is worth a search."""
    cdef move_t move
    while True:
        move = next_move(picker, &node.worker.history, &node.rows, node.board)
        if not move:
            return False
        if move == node.frame.excluded:
            continue
        node.move_count += 1
        init_candidate(node, candidate, move, policy_gap(picker))
        # Nothing is skipped while the node looks lost, or we would report false mates.
        if node.worker.selective and node.best >= -MAX_EVAL:
            picker.skip_quiets = late_move_pruning(node)
            if is_pruned(node, candidate):
                continue
        return True
