"""A node whose moves are searched elsewhere, as in TDSAB. It is pruned, ordered and reduced like any other."""

from cython_ext.board cimport in_check, is_capture, make, unmake
from cython_ext.pieces cimport NO_MOVE
from cython_ext.score cimport INFINITE, MATE, MAX_EVAL, NO_SCORE
from cython_ext.table cimport NO_BOUND
from searchers.alphabeta._history cimport history_rows
from searchers.alphabeta._move_picker cimport MovePicker, start_picking
from searchers.alphabeta._node cimport MAX_SEARCHED, Candidate, Node, init_node
from searchers.alphabeta._odds cimport set_node_odds
from searchers.alphabeta._pruning cimport next_candidate
from searchers.alphabeta._reductions cimport late_move_reduction
from searchers.alphabeta._search cimport begin_node, end_node
from searchers.alphabeta._worker cimport NO_DEPTH, TTData, evaluate, probe_tt, store_tt, validate_tt_move


cdef void list_moves(Node* node, MoveList* listed, bint prunes) noexcept nogil:
    cdef MovePicker picker
    cdef Candidate candidate
    cdef bint tt_capture = node.tt.move != NO_MOVE and is_capture(node.board, node.tt.move)
    cdef int reduction
    listed.depth, listed.static_eval, listed.is_whole, listed.count = node.depth, node.frame.static_eval, not prunes, 0
    node.move_count, node.best = 0, -INFINITE
    set_node_odds(node)
    start_picking(&picker, node.worker.policy, node.tt.move, node.frame.killer)
    while next_candidate(node, &picker, &candidate):
        reduction = late_move_reduction(node, &candidate, tt_capture)
        listed.moves[listed.count] = candidate.move
        listed.reductions[listed.count] = max(0, min(reduction, node.depth - 2))
        listed.count += 1
        # Pruning begins once a move does not lose. No score is known yet, so the first is taken not to.
        node.best = -MAX_EVAL if prunes else -INFINITE


cdef int open_node(Worker* worker, int beta, int depth, int ply, bint cut_node, MoveList* listed) noexcept nogil:
    cdef Node node
    cdef int score = begin_node(&node, worker, beta, depth, ply, cut_node)
    if score == NO_SCORE:
        list_moves(&node, listed, worker.selective)
    return score


cdef void list_all_moves(Worker* worker, int beta, int depth, int ply, MoveList* listed) noexcept nogil:
    cdef Node node
    init_node(&node, worker, beta - 1, beta, depth, ply, False)
    probe_tt(worker, &node.tt, ply)
    node.tt.move, node.tt.was_pv, node.improving = NO_MOVE, True, True
    node.rows = history_rows(&worker.history, node.board)
    node.frame.static_eval = NO_SCORE if in_check(node.board) else evaluate(worker)
    list_moves(&node, listed, False)


cdef int close_node(
    Worker* worker, int beta, int ply, bint cut_node, const MoveList* listed, int index, int best, bint stores
) noexcept nogil:
    cdef Node node
    cdef int i
    init_node(&node, worker, beta - 1, beta, listed.depth, ply, cut_node)
    probe_tt(worker, &node.tt, ply)
    node.frame.static_eval = listed.static_eval
    if index < 0:
        return ply - MATE
    node.best, node.best_move = best, listed.moves[index] if best >= beta else NO_MOVE
    if not stores:
        store_tt(worker, &node.tt, ply, node.best_move, 0, NO_DEPTH, NO_BOUND)
        return best
    node.searched_count = min(index, MAX_SEARCHED)
    for i in range(node.searched_count):
        node.searched[i] = listed.moves[i]
    return end_node(&node)


cdef int stored_line(Worker* worker, move_t* line, int most) noexcept nogil:
    cdef TTData tt
    cdef int length = 0
    while length < most:
        probe_tt(worker, &tt, 0)
        validate_tt_move(worker, &tt)
        if not tt.move:
            break
        line[length] = tt.move
        make(&worker.board, tt.move)
        length += 1
    for _ in range(length):
        unmake(&worker.board)
    return length
