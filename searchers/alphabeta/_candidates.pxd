# For each of a node's moves: whether to search it, and how much less deep.

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport in_check, is_capture, key_after, piece_after
from cython_ext.checks cimport gives_check
from cython_ext.exchange cimport exchange_at_least
from cython_ext.pieces cimport move_t
from cython_ext.score cimport INFINITE, MAX_EVAL, is_decisive
from cython_ext.table cimport LOWER, prefetch_entry
from searchers.alphabeta._history cimport capture_history, quiet_history
from searchers.alphabeta._node cimport Candidate, Node
from searchers.alphabeta._picker cimport Picker, next_move, surprise
from searchers.alphabeta._reduction cimport base_reduction


cdef inline void size_up(Node* node, Candidate* candidate, move_t move, int unlikely) noexcept nogil:
    candidate.move, candidate.surprise = move, unlikely
    # A cache miss takes longer than making the move, so ask now, even if the move is then pruned.
    prefetch_entry(&node.worker.table, key_after(node.board, move))
    candidate.captures = is_capture(node.board, move)
    candidate.checks = gives_check(node.board, move)
    if candidate.captures:
        candidate.history = capture_history(&node.worker.history, node.board, move)[0]
    else:
        candidate.history = quiet_history(&node.context, piece_after(node.board, move), move)
    candidate.reduction = (
        base_reduction(node.depth, node.tried)
        + tuning.REDUCTION_WHEN_WORSENING * (not node.improving)
        + tuning.REDUCTION_PER_SURPRISE * unlikely
        - (tuning.RELIEF_PER_HISTORY * candidate.history >> 10)
    )


cdef inline bint has_tried_enough(Node* node) noexcept nogil:
    """Late move pruning: with good ordering, a quiet move this far down the list is hardly ever best."""
    cdef int enough = tuning.LATE_MOVE_BASE + (tuning.LATE_MOVE_GROWTH * node.depth * node.depth >> 4)
    return node.tried >= (enough if node.improving else enough // 2)


cdef inline int quiet_ceiling(Node* node) noexcept nogil:
    """The most to hope for from a quiet move that gives no check. Below alpha, such moves are not even generated."""
    if node.is_pv or in_check(node.board) or is_decisive(node.alpha) or node.depth >= tuning.FUTILITY_DEPTH:
        return INFINITE
    if node.known.bound & LOWER and node.known.score > node.alpha:
        return INFINITE
    return node.frame.static_eval + tuning.HOPELESS_BASE + tuning.HOPELESS_PER_DEPTH * max(0, node.depth - 2)


cdef inline void skip_hopeless_quiets(Node* node, Picker* picker) noexcept nogil:
    cdef int ceiling = quiet_ceiling(node)
    if ceiling <= node.alpha:
        picker.checks_only, node.best = True, ceiling


cdef inline bint is_futile(Node* node, Candidate* candidate) noexcept nogil:
    """It gives away too much, is too unlikely, or starts too far below alpha, for the depth left."""
    if candidate.checks:
        return not exchange_at_least(node.board, candidate.move, -tuning.CHECK_LOSS_PER_DEPTH * node.depth)
    if candidate.captures:
        return not exchange_at_least(node.board, candidate.move, -tuning.CAPTURE_LOSS_PER_DEPTH * node.depth)
    if candidate.history < -tuning.HISTORY_PRUNING_PER_DEPTH * node.depth:
        return True
    if candidate.surprise > tuning.SURPRISE_BASE + tuning.SURPRISE_PER_DEPTH * node.depth:
        return True
    cdef int depth = max(0, node.depth - 1 - candidate.reduction // tuning.PLY)
    if not in_check(node.board) and depth < tuning.FUTILITY_DEPTH:
        if node.frame.static_eval + tuning.FUTILITY_BASE + tuning.FUTILITY_PER_DEPTH * depth <= node.alpha:
            return True
    cdef int loss = tuning.QUIET_LOSS_BASE + tuning.QUIET_LOSS_PER_DEPTH_SQUARED * depth * depth
    return not exchange_at_least(node.board, candidate.move, -max(0, loss))


cdef inline bint next_candidate(Node* node, Picker* picker, Candidate* candidate) noexcept nogil:
    """The next move that is worth a search."""
    cdef move_t move
    while True:
        move = next_move(picker, &node.worker.history, &node.context, node.board)
        if not move:
            return False
        if move == node.frame.excluded:
            continue
        node.tried += 1
        size_up(node, candidate, move, surprise(picker))
        # Nothing is skipped while the node looks lost, or we would report false mates.
        if node.worker.selective and node.best >= -MAX_EVAL:
            picker.skip_quiets = has_tried_enough(node)
            if is_futile(node, candidate):
                continue
        return True


cdef inline int late_move_reduction(Node* node, Candidate* candidate, bint table_move_captures) noexcept nogil:
    if node.depth < 2 or not node.worker.selective:
        return 0
    return max(0, (
        candidate.reduction
        + tuning.REDUCTION_AT_CUT_NODE * node.cut_node
        + tuning.REDUCTION_AFTER_CAPTURE_IN_TABLE * table_move_captures
        - tuning.RELIEF_ON_PV * node.known.was_pv
        - tuning.RELIEF_IN_CHECK * in_check(node.board)
        - tuning.RELIEF_FOR_CHECK * candidate.checks
        - tuning.RELIEF_FOR_CAPTURE * candidate.captures
    ) // tuning.PLY)
