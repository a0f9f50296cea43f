# The odds against a move: how unlikely it is to beat alpha, now that those before it have not. Pruning and reductions
# both go by them, as they go by a move's probability in realization probability search (Tsuruoka and others, 2002).
#
# They are log odds, in hundredths, from a logistic regression. Its terms are what futility, late move, history and SEE
# pruning usually test one at a time; in a sum, three weak signs count as much as a strong one.

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport Board, in_check, piece_after
from cython_ext.exchange cimport capture_value
from cython_ext.pieces cimport move_t, target_of
from cython_ext.table cimport UPPER
from searchers.alphabeta._history cimport capture_history, quiet_history
from searchers.alphabeta._logarithms cimport times_log
from searchers.alphabeta._move_picker cimport QUIETS, MovePicker, is_recapture, policy_gap
from searchers.alphabeta._node cimport Candidate, Node, last_move_count

cdef enum:
    MAX_LEAD = 400
    MAX_SHORTFALL = 3000
    USUAL_MAX_LOGIT = 32


cdef inline void set_node_odds(Node* node) noexcept nogil:
    """The terms that all of a node's moves share. A move that came late in its own order is easy to refute."""
    cdef int lead = 0 if in_check(node.board) else node.frame.static_eval - node.alpha
    node.shortfall = max(0, min(-lead, MAX_SHORTFALL))
    node.odds = (
        tuning.ODDS_BASE
        + tuning.ODDS_IN_CHECK * in_check(node.board)
        + tuning.ODDS_AFTER_FAIL_LOW * (node.tt.bound == UPPER)
        - tuning.ODDS_LESS_AT_CUT_NODE * node.cut_node
        - times_log(tuning.ODDS_LESS_PER_LOG_LAST_MOVE_COUNT, last_move_count(node))
        - tuning.ODDS_LESS_PER_LEAD * max(0, min(lead, MAX_LEAD)) // 100
    )


cdef inline int futility_odds(const Node* node, const Candidate* candidate) noexcept nogil:
    """A weight times log(1 + shortfall / 96). It only prunes, as reducing by it would hide what follows a sacrifice."""
    cdef int weight = (
        tuning.ODDS_OF_FUTILE_CAPTURE if candidate.captures
        else tuning.ODDS_OF_FUTILE_CHECK if candidate.checks
        else tuning.ODDS_OF_FUTILE_QUIET
    )
    return times_log(weight, 16 + node.shortfall // 6) - times_log(weight, 16)


cdef inline int capture_odds(const Node* node, move_t move) noexcept nogil:
    cdef const Board* board = node.board
    return (
        tuning.ODDS_OF_CAPTURE
        - (tuning.ODDS_LESS_PER_CAPTURE_HISTORY * capture_history(&node.worker.history, board, move)[0] >> 13)
        - (tuning.ODDS_LESS_PER_VICTIM * capture_value(board.piece_on[target_of(move)]) >> 10)
        - tuning.ODDS_LESS_FOR_RECAPTURE * is_recapture(board, move)
    )


cdef inline int quiet_odds(const Node* node, move_t move) noexcept nogil:
    return -(tuning.ODDS_LESS_PER_HISTORY * quiet_history(&node.rows, piece_after(node.board, move), move) >> 13)


cdef inline int policy_odds(const MovePicker* picker) noexcept nogil:
    """A gap says less when it is to one outstanding move, as that has failed."""
    if picker.stage != QUIETS:
        return 0
    if picker.checks_only:
        return tuning.ODDS_WITHOUT_POLICY
    cdef int outstanding = picker.max_logit - USUAL_MAX_LOGIT
    return (tuning.ODDS_PER_POLICY_GAP * policy_gap(picker) - tuning.ODDS_LESS_PER_MAX_LOGIT * outstanding) >> 4


cdef inline int odds_against(const Node* node, const MovePicker* picker, const Candidate* candidate) noexcept nogil:
    """All but futility and SEE, which _pruning.pxd adds. SEE is slow, and the move may be pruned without it."""
    cdef int odds = node.odds + times_log(tuning.ODDS_PER_LOG_MOVE_COUNT, node.move_count)
    odds -= tuning.ODDS_LESS_FOR_CHECK * candidate.checks
    if candidate.captures:
        return odds + capture_odds(node, candidate.move)
    return odds + quiet_odds(node, candidate.move) + policy_odds(picker)
