# What the steps of one node's search share.

from cython_ext.board cimport Board
from cython_ext.pieces cimport move_t
from searchers.alphabeta._history cimport Context
from searchers.alphabeta._worker cimport Frame, Recall, Worker

cdef enum:
    MAX_BLAMED = 32

cdef struct Candidate:
    move_t move
    bint captures
    bint checks
    int history
    int surprise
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
    int guess  # at the score, before any move is searched
    Recall known
    Context context
    int tried
    int best
    move_t best_move
    int failure_count
    move_t[MAX_BLAMED] failures  # moves that were searched and were not the best
