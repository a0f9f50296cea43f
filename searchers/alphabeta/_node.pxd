# What the steps of one node's search share.

from cython_ext.board cimport Board
from cython_ext.pieces cimport move_t
from cython_ext.score cimport MATE
from searchers.alphabeta._history cimport HistoryRows
from searchers.alphabeta._worker cimport MAX_DEPTH, Frame, TTData, Worker

cdef enum:
    MAX_SEARCHED = 32
    VERY_LATE = 50

cdef struct Candidate:
    move_t move
    bint captures
    bint checks
    int odds  # against it; see _odds.pxd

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
    int odds  # the part that its moves share
    int shortfall  # of the static evaluation, below alpha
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


cdef inline int last_move_count(const Node* node) noexcept nogil:
    """How late the move that led here came in its own node's order."""
    return min(node.frame[-1].move_count, VERY_LATE) if node.ply else 1
