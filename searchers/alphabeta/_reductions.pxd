# Late move reductions (LMR): a move that comes late in the order is first searched less deep, and again at full
# depth only if it beats alpha. See Romstad, "An Introduction to Late Move Reductions".
#
# `search_move` in _search.pyx applies them. They are summed in 1024ths of a ply.

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport in_check
from cython_ext.pieces cimport MAX_MOVES
from searchers.alphabeta._node cimport Candidate, Node

cdef int[MAX_MOVES] logarithms  # times 32


cdef inline int base_reduction(int depth, int move_count) noexcept nogil:
    cdef int product = logarithms[depth] * logarithms[move_count]
    return tuning.LMR_BASE + product * tuning.LMR_PER_LOG_PRODUCT // 1024


cdef inline int estimated_reduction(const Node* node, const Candidate* candidate) noexcept nogil:
    """The part that futility pruning goes by too."""
    return (
        base_reduction(node.depth, node.move_count)
        + tuning.LMR_NOT_IMPROVING * (not node.improving)
        + tuning.LMR_PER_POLICY_GAP * candidate.policy_gap
        - (tuning.LMR_LESS_PER_HISTORY * candidate.history >> 10)
    )


cdef inline int late_move_reduction(const Node* node, const Candidate* candidate, bint tt_capture) noexcept nogil:
    """In whole plies."""
    if node.depth < 2 or not node.worker.selective:
        return 0
    return max(0, (
        candidate.reduction
        + tuning.LMR_CUT_NODE * node.cut_node
        + tuning.LMR_TT_CAPTURE * tt_capture
        - tuning.LMR_LESS_ON_PV * node.tt.was_pv
        - tuning.LMR_LESS_IN_CHECK * in_check(node.board)
        - tuning.LMR_LESS_FOR_CHECK * candidate.checks
        - tuning.LMR_LESS_FOR_CAPTURE * candidate.captures
    ) // tuning.PLY)
