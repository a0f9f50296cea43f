# What the result of a node teaches the histories and the correction.

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport in_check, is_capture
from cython_ext.movegen cimport is_legal
from cython_ext.pieces cimport move_t
from cython_ext.score cimport is_decisive
from cython_ext.table cimport LOWER, UPPER
from searchers.alphabeta._correction cimport learn_error
from searchers.alphabeta._history cimport bonus_for, malus_for, reward, reward_last_move
from searchers.alphabeta._node cimport Node


cdef inline void blame_last_move(Node* node, int most_tried) noexcept nogil:
    """It has a good reply, though it was among the first tried."""
    if node.ply and node.frame[-1].tried <= most_tried:
        reward_last_move(&node.worker.history, node.board, malus_for(node.depth + 1) * tuning.REFUTED_SHARE >> 4)


cdef inline void learn_from_table(Node* node) noexcept nogil:
    """The table's move reaches beta. The search that this saves would have rewarded it."""
    cdef move_t move = node.known.move
    blame_last_move(node, 2)
    if is_legal(node.board, move) and not is_capture(node.board, move):
        reward(&node.worker.history, node.board, move, bonus_for(node.depth) * tuning.TABLE_HIT_SHARE >> 4)


cdef inline void update_history(Node* node) noexcept nogil:
    cdef bint is_quiet = not is_capture(node.board, node.best_move)
    cdef int i
    reward(&node.worker.history, node.board, node.best_move, bonus_for(node.depth))
    if is_quiet:
        node.frame.killer = node.best_move
    for i in range(node.failure_count):
        if is_quiet or is_capture(node.board, node.failures[i]):
            reward(&node.worker.history, node.board, node.failures[i], malus_for(node.depth))
    blame_last_move(node, 1)


cdef inline void praise_last_move(Node* node) noexcept nogil:
    """No reply to it was good enough, though one was expected to be."""
    if node.ply and not node.frame.excluded and (node.cut_node or node.is_pv):
        reward_last_move(&node.worker.history, node.board, bonus_for(node.depth) * tuning.SURVIVOR_SHARE >> 4)


cdef inline void update_correction(Node* node, int bound) noexcept nogil:
    if in_check(node.board) or is_decisive(node.best) or (node.best_move and is_capture(node.board, node.best_move)):
        return
    cdef int error = node.best - node.frame.static_eval
    if bound & (LOWER if error > 0 else UPPER):
        learn_error(&node.worker.errors[node.board.turn], node.board, error, node.depth)
