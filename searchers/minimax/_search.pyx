"""Minimax in its negamax form: a position is worth the most that any move leaves the opponent short of."""

from libc.string cimport memcpy

from cython_ext.board cimport Board, make, reserve, unmake
from cython_ext.evaluator cimport Evaluator
from cython_ext.movegen cimport legal_moves
from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.position cimport Position, wrap_move
from cython_ext.score cimport DRAW, INFINITE, MATE, MAX_EVAL, NO_SCORE, is_mated, ruled_score
from searchers.thread cimport Meter, SearchThread, count_node, stopped

from searchers.limits import Line

cdef enum:
    MAX_DEPTH = 32

cdef struct Variation:
    int length
    move_t[MAX_DEPTH] moves


cdef int minimax(
    Board* board, Evaluator evaluator, Meter* meter, int depth, int ply, int draw_score, Variation* line
) noexcept nogil:
    line.length = 0
    cdef int span, score = ruled_score(board, ply, &span)
    if score != NO_SCORE:
        return draw_score if score == DRAW else score
    if depth == 0:
        return ply - MATE if is_mated(board) else evaluator.score(board)

    cdef move_t[MAX_MOVES] moves
    cdef Variation reply
    cdef int i, best = -INFINITE
    for i in range(legal_moves(board, moves, False)):
        if stopped(meter):
            return 0
        make(board, moves[i])
        count_node(meter)
        score = -minimax(board, evaluator, meter, depth - 1, ply + 1, -draw_score, &reply)
        unmake(board)
        if score > best:
            best = score
            line.moves[0], line.length = moves[i], reply.length + 1
            memcpy(&line.moves[1], reply.moves, reply.length * sizeof(move_t))
    return ply - MATE if best == -INFINITE else best


def best_lines(SearchThread thread not None, int depth):
    """A line for each root move, best first; none if the search was stopped."""
    if not 1 <= depth <= MAX_DEPTH:
        raise ValueError(f"minimax searches from 1 to {MAX_DEPTH} plies")
    cdef Position position = thread.root_pos.copy()
    cdef Variation reply
    cdef int score, draw_score = max(-MAX_EVAL, min(thread.limits.draw_score, MAX_EVAL))
    if not reserve(&position.board, depth + 2):
        raise MemoryError
    lines = []
    for move in thread.root_moves:
        position.push(move)
        count_node(&thread.meter)
        with nogil:
            score = -minimax(&position.board, thread.evaluator, &thread.meter, depth - 1, 1, -draw_score, &reply)
        position.pop()
        if thread.should_stop():
            return []
        lines.append(Line((move, *[wrap_move(code) for code in reply.moves[:reply.length]]), score, depth, depth))
    return sorted(lines, key=lambda line: -line.score)
