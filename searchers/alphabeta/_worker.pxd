# One thread's state, and the steps that the main search and quiescence have in common.

from libc.stdint cimport int8_t, uint64_t
from libc.string cimport memcpy

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport Board, in_check, key_after, key_of, make
from cython_ext.evaluator cimport Evaluator
from cython_ext.mate cimport quick_mate
from cython_ext.movegen cimport is_legal
from cython_ext.pieces cimport NO_MOVE, move_t
from cython_ext.score cimport DRAW, MATE, MATE_BOUND, MAX_EVAL, NO_SCORE, is_decisive, ruled_score
from cython_ext.table cimport (
    EXACT, LOWER, NO_BOUND, UPPER, WAS_PV, Entry, Slot, Table, bound_of, depth_of, prefetch_entry, probe, store,
)
from searchers.alphabeta._correction_history cimport CorrectionHistory, correction_value
from searchers.alphabeta._history cimport History
from searchers.alphabeta._tt_sharing cimport Ring
from searchers.thread cimport Meter, count_node

cdef enum:
    MAX_PLY = 124
    MAX_DEPTH = 100
    NO_DEPTH = -2  # of an entry that holds only an evaluation

cdef struct Variation:
    int length
    move_t[MAX_PLY + 1] moves

cdef struct Frame:  # of the search stack: what a node's relatives need to know of it
    int static_eval
    int move_count  # with the move being searched
    move_t killer
    move_t excluded  # the TT move, during a singular extension's search of the others
    Variation pv

cdef struct Worker:
    Board board
    Table table
    void* evaluator  # an Evaluator that the owner keeps alive
    const int8_t* policy  # the weights of a Policy that the owner keeps alive
    Meter* meter
    Ring* outbox  # for other ranks, or NULL
    bint selective
    bint softens_fail_highs  # not for trees and TDS, which read more from a bound than its side of beta
    int eval_share  # of the evaluator's scores, which brings them to the scale of the margins
    int draw_score  # for the side to move at the root
    int reported_draw_score  # the same, on the evaluation's own scale
    int root_depth
    int seldepth
    Frame[MAX_PLY + 3] frames
    CorrectionHistory[2] corrections
    History history

cdef struct TTData:  # a node's TT entry, unpacked
    uint64_t key
    Slot slot
    bint hit
    move_t move
    int score
    int depth
    int bound
    int raw_eval
    bint was_pv


cdef inline int shrunk(const Worker* worker, int score) noexcept nogil:
    return score * worker.eval_share // tuning.WHOLE_SHARE


cdef inline int reported_score(const Worker* worker, int score) noexcept nogil:
    """On the evaluation's own scale again."""
    if is_decisive(score):
        return score
    if score == worker.draw_score:
        return worker.reported_draw_score
    return max(-MAX_EVAL, min(score * tuning.WHOLE_SHARE // worker.eval_share, MAX_EVAL))


cdef inline int evaluate(Worker* worker) noexcept nogil:
    return shrunk(worker, (<Evaluator>worker.evaluator).score(&worker.board))


cdef inline void play(Worker* worker, move_t move) noexcept nogil:
    prefetch_entry(&worker.table, key_after(&worker.board, move))
    make(&worker.board, move)
    count_node(worker.meter)


cdef inline void update_pv(Variation* line, move_t move, const Variation* rest) noexcept nogil:
    line.moves[0] = move
    line.length = rest.length + 1
    memcpy(&line.moves[1], rest.moves, rest.length * sizeof(move_t))


cdef inline int enter_node(Worker* worker, int ply) noexcept nogil:
    """Returns the score if the node needs no search, or else NO_SCORE."""
    worker.frames[ply].pv.length = 0
    worker.seldepth = max(worker.seldepth, ply)
    cdef int span, score = ruled_score(&worker.board, ply, &span)
    if score == DRAW:
        return -worker.draw_score if ply & 1 else worker.draw_score
    return evaluate(worker) if score == NO_SCORE and ply >= MAX_PLY else score


cdef inline int shift_mate(int score, int plies) noexcept nogil:
    """The TT counts a mate's plies from its own node, and the search from the root."""
    if score == NO_SCORE or -MATE_BOUND < score < MATE_BOUND:
        return score
    return score + plies if score > 0 else score - plies


cdef inline void probe_tt(Worker* worker, TTData* tt, int ply) noexcept nogil:
    cdef Entry entry
    tt.key = key_of(worker.board.now)
    tt.hit = probe(&worker.table, tt.key, &entry, &tt.slot)
    tt.move = entry.move
    tt.bound = bound_of(entry)
    tt.depth = depth_of(entry)
    tt.score = shift_mate(entry.score, -ply)
    tt.raw_eval = entry.static_eval if tt.hit else NO_SCORE
    tt.was_pv = (entry.flags & WAS_PV) != 0


cdef inline void store_tt(
    Worker* worker, TTData* tt, int ply, move_t move, int score, int depth, int bound
) noexcept nogil:
    cdef int flags = bound | WAS_PV * tt.was_pv
    store(&worker.table, &tt.slot, tt.key, move, shift_mate(score, ply), tt.raw_eval, depth, flags)


cdef inline bint tt_bound_decides(const TTData* tt, int threshold) noexcept nogil:
    """Does the stored bound tell on which side of `threshold` the score lies?"""
    return (tt.bound & (LOWER if tt.score >= threshold else UPPER)) != 0


cdef inline void validate_tt_move(Worker* worker, TTData* tt) noexcept nogil:
    if tt.move and not is_legal(&worker.board, tt.move):
        tt.move = NO_MOVE


cdef inline bint has_mate_in_one(Worker* worker, TTData* tt, int ply, bint is_pv) noexcept nogil:
    """A position that is in the TT has been tested before; only the PV needs the move again."""
    if in_check(&worker.board) or (tt.hit and not is_pv):
        return False
    cdef move_t move = quick_mate(&worker.board)
    if not move:
        return False
    store_tt(worker, tt, ply, move, MATE - ply - 1, MAX_PLY, EXACT)
    worker.frames[ply].pv.moves[0], worker.frames[ply].pv.length = move, 1
    return True


cdef inline int corrected_eval(Worker* worker, TTData* tt) noexcept nogil:
    if tt.raw_eval == NO_SCORE:
        tt.raw_eval = evaluate(worker)
    cdef int correction = correction_value(&worker.corrections[worker.board.turn], &worker.board)
    return max(-MAX_EVAL, min(tt.raw_eval + correction, MAX_EVAL))


cdef inline int tt_adjusted_eval(const TTData* tt, int static_eval) noexcept nogil:
    """A stored search knows better than the evaluation, where its bound points the right way."""
    if tt.bound != NO_BOUND and not is_decisive(tt.score) and tt_bound_decides(tt, static_eval):
        return tt.score
    return static_eval
