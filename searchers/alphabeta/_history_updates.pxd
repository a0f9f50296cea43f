# History updates: the bonuses and maluses that the result of a node gives, and its update of the correction history.

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport in_check, is_capture
from cython_ext.movegen cimport is_legal
from cython_ext.pieces cimport move_t
from cython_ext.score cimport is_decisive
from cython_ext.table cimport LOWER, UPPER
from searchers.alphabeta._correction_history cimport add_correction
from searchers.alphabeta._history cimport history_bonus, history_malus, update_history, update_last_move_history
from searchers.alphabeta._node cimport Node, last_move_count


cdef inline void update_refuted_move(Node* node, int max_move_count) noexcept nogil:
    """A malus for the last move, which was refuted though it was among the first tried."""
    cdef int malus = history_malus(node.depth + 1) * tuning.REFUTED_MALUS_SHARE >> 4
    if node.ply and node.frame[-1].move_count <= max_move_count:
        update_last_move_history(&node.worker.history, node.board, malus)


cdef inline void update_on_tt_cutoff(Node* node) noexcept nogil:
    """The TT move gets the bonus that the search which it saves would have given it."""
    cdef move_t move = node.tt.move
    cdef int bonus = history_bonus(node.depth) * tuning.TT_CUTOFF_BONUS_SHARE >> 4
    update_refuted_move(node, 2)
    if is_legal(node.board, move) and not is_capture(node.board, move):
        update_history(&node.worker.history, node.board, move, bonus)


cdef inline void update_on_best_move(Node* node) noexcept nogil:
    """A bonus for the best move, and a malus for those that were searched in vain."""
    cdef bint is_quiet = not is_capture(node.board, node.best_move)
    cdef int i
    update_history(&node.worker.history, node.board, node.best_move, history_bonus(node.depth))
    if is_quiet:
        node.frame.killer = node.best_move
    for i in range(node.searched_count):
        if is_quiet or is_capture(node.board, node.searched[i]):
            update_history(&node.worker.history, node.board, node.searched[i], history_malus(node.depth))
    update_refuted_move(node, 1)


cdef inline void update_on_fail_low(Node* node) noexcept nogil:
    """A bonus for the last move: no reply to it was good enough, though one was expected to be or it came late."""
    cdef int bonus = history_bonus(node.depth) * tuning.FAIL_LOW_BONUS_SHARE >> 4
    cdef bint is_surprise = node.cut_node or node.is_pv or last_move_count(node) >= tuning.FAIL_LOW_LATE_MOVE
    if node.ply and not node.frame.excluded and is_surprise:
        update_last_move_history(&node.worker.history, node.board, bonus)


cdef inline void update_correction_history(Node* node, int bound) noexcept nogil:
    if in_check(node.board) or is_decisive(node.best) or (node.best_move and is_capture(node.board, node.best_move)):
        return
    cdef int error = node.best - node.frame.static_eval
    if bound & (LOWER if error > 0 else UPPER):
        add_correction(&node.worker.corrections[node.board.turn], node.board, error, node.depth)
