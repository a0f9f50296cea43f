# Late move reductions (LMR): a move that comes late in the order is first searched less deep, and again at full
# depth only if it beats alpha. See Romstad, "An Introduction to Late Move Reductions".
#
# `search_move` in _search.pyx applies them. They are summed in 1024ths of a ply.

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport in_check
from searchers.alphabeta._logarithms cimport times_log
from searchers.alphabeta._node cimport Candidate, Node


cdef inline int late_move_reduction(const Node* node, const Candidate* candidate, bint tt_capture) noexcept nogil:
    """In whole plies. It grows with the odds against the move, and with the depth."""
    if node.depth < 2 or node.move_count == 1 or not node.worker.selective:
        return 0
    # The odds against a mating attack are long at every sacrifice, and its reductions would add up.
    if candidate.checks and node.board.now[-1].checks_in_a_row:
        return 0
    cdef bint is_deep_all_node = not (node.is_pv or node.cut_node) and node.depth >= tuning.LMR_ALL_NODE_DEPTH
    return max(0, (
        tuning.LMR_BASE
        + candidate.odds * (tuning.LMR_PER_ODDS + times_log(tuning.LMR_PER_ODDS_AND_LOG_DEPTH, node.depth)) // 100
        + tuning.LMR_CUT_NODE * node.cut_node
        + tuning.LMR_ALL_NODE * is_deep_all_node
        + tuning.LMR_TT_CAPTURE * tt_capture
        - tuning.LMR_LESS_ON_PV * node.tt.was_pv
        - tuning.LMR_LESS_IN_CHECK * in_check(node.board)
        - tuning.LMR_LESS_FOR_CHECK * candidate.checks
    ) // tuning.PLY)
