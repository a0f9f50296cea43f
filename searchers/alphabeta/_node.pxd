# What the steps of one node's search share.

from cython_ext.board cimport Board
from cython_ext.pieces cimport move_t
from searchers.alphabeta._history cimport HistoryRows
from searchers.alphabeta._worker cimport Frame, TTData, Worker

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
