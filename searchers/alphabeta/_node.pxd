# What the steps of one node's search share.

from cython_ext.board cimport Board
from cython_ext.pieces cimport move_t
from cython_ext.score cimport MATE
from searchers.alphabeta._history cimport HistoryRows
from searchers.alphabeta._worker cimport MAX_DEPTH, Frame, TTData, Worker

cdef enum:
    MAX_SEARCHED = 32

cdef struct Candidate:
    move_t move
    bint captures
    bint checks
    int history
    int policy_gap  # by how much its logit falls short of the likeliest move's
    int reduction  # in 1024ths of a ply

cdef struct Node:
    Worker* worker
    Board* board
    Frame* frame
    int alpha
    int beta
    int depth
    int ply
    bint is_pv
    bint cut_node
    bint improving  # the evaluation has risen since our last move
    int eval  # the static evaluation, or the TT's score where that is the better estimate
    TTData tt
    HistoryRows rows
    int move_count
    int best
    move_t best_move
    int searched_count
    move_t[MAX_SEARCHED] searched  # moves that were searched and were not the best


cdef inline void init_node(
    Node* node, Worker* worker, int alpha, int beta, int depth, int ply, bint cut_node
) noexcept nogil:
    node.worker, node.board, node.frame = worker, &worker.board, &worker.frames[ply]
    node.depth, node.ply, node.cut_node, node.is_pv = min(depth, MAX_DEPTH), ply, cut_node, beta - alpha > 1
    node.alpha, node.beta = max(alpha, ply - MATE - 1), min(beta, MATE - ply)
