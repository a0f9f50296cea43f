# One thread's state, and the steps that the main search and quiescence have in common.

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from cython_ext.board cimport Board, in_check, key_after, key_of, make
from cython_ext.evaluator cimport Evaluator
from cython_ext.mate cimport quick_mate
from cython_ext.movegen cimport is_legal
from cython_ext.pieces cimport NO_MOVE, move_t
from cython_ext.score cimport MATE, MATE_BOUND, MAX_EVAL, NO_SCORE, is_decisive, ruled_score
from cython_ext.table cimport (
    EXACT, LOWER, NO_BOUND, UPPER, WAS_PV, Entry, Slot, Table, bound_of, depth_of, prefetch_entry, probe, store,
)
from searchers.alphabeta._correction cimport Errors, expected_error
from searchers.alphabeta._gossip cimport Ring
from searchers.alphabeta._history cimport History
from searchers.thread cimport Meter, count_node

cdef enum:
    MAX_PLY = 124
    MAX_DEPTH = 100
    NO_DEPTH = -2  # of an entry that holds only an evaluation

cdef struct Variation:
    int length
    move_t[MAX_PLY + 1] moves

cdef struct Frame:  # what a node's relatives need to know of it
    int static_eval
    int tried  # moves, with the one being searched
    move_t killer
    move_t excluded  # the table move, while testing whether the others are all worse
    Variation pv

cdef struct Worker:
    Board board
    Table table
    void* evaluator  # an Evaluator that the owner keeps alive
    Meter* meter
    Ring* gossip  # for other ranks, or NULL
    bint selective
    int root_depth
    int seldepth
    Frame[MAX_PLY + 3] frames
    Errors[2] errors
    History history

cdef struct Recall:  # what the table knows of a node
    uint64_t key
    Slot slot
    bint found
    move_t move
    int score
    int depth
    int bound
    int raw_eval
    bint was_pv


cdef inline int evaluate(Worker* worker) noexcept nogil:
    return (<Evaluator>worker.evaluator).score(&worker.board)


cdef inline void play(Worker* worker, move_t move) noexcept nogil:
    prefetch_entry(&worker.table, key_after(&worker.board, move))
    make(&worker.board, move)
    count_node(worker.meter)


cdef inline void extend_line(Variation* line, move_t move, const Variation* rest) noexcept nogil:
    line.moves[0] = move
    line.length = rest.length + 1
    memcpy(&line.moves[1], rest.moves, rest.length * sizeof(move_t))


cdef inline int enter_node(Worker* worker, int ply) noexcept nogil:
    """Returns the score if the node needs no search, or else NO_SCORE."""
    worker.frames[ply].pv.length = 0
    worker.seldepth = max(worker.seldepth, ply)
    cdef int span, score = ruled_score(&worker.board, ply, &span)
    return evaluate(worker) if score == NO_SCORE and ply >= MAX_PLY else score


cdef inline int shift_mate(int score, int plies) noexcept nogil:
    """The table counts a mate's plies from its own node, and the search from the root."""
    if score == NO_SCORE or -MATE_BOUND < score < MATE_BOUND:
        return score
    return score + plies if score > 0 else score - plies


cdef inline void recall(Worker* worker, Recall* known, int ply) noexcept nogil:
    cdef Entry entry
    known.key = key_of(worker.board.now)
    known.found = probe(&worker.table, known.key, &entry, &known.slot)
    known.move = entry.move
    known.bound = bound_of(entry)
    known.depth = depth_of(entry)
    known.score = shift_mate(entry.score, -ply)
    known.raw_eval = entry.static_eval if known.found else NO_SCORE
    known.was_pv = (entry.flags & WAS_PV) != 0


cdef inline void remember(
    Worker* worker, Recall* known, int ply, move_t move, int score, int depth, int bound
) noexcept nogil:
    cdef int flags = bound | WAS_PV * known.was_pv
    store(&worker.table, &known.slot, known.key, move, shift_mate(score, ply), known.raw_eval, depth, flags)


cdef inline bint settles(const Recall* known, int threshold) noexcept nogil:
    """Does the stored bound tell on which side of `threshold` the score lies?"""
    return (known.bound & (LOWER if known.score >= threshold else UPPER)) != 0


cdef inline void check_table_move(Worker* worker, Recall* known) noexcept nogil:
    if known.move and not is_legal(&worker.board, known.move):
        known.move = NO_MOVE


cdef inline bint mates_at_once(Worker* worker, Recall* known, int ply, bint is_pv) noexcept nogil:
    """A position that is in the table has been tested before; only the main line needs the move again."""
    if in_check(&worker.board) or (known.found and not is_pv):
        return False
    cdef move_t move = quick_mate(&worker.board)
    if not move:
        return False
    remember(worker, known, ply, move, MATE - ply - 1, MAX_PLY, EXACT)
    worker.frames[ply].pv.moves[0], worker.frames[ply].pv.length = move, 1
    return True


cdef inline int corrected_eval(Worker* worker, Recall* known) noexcept nogil:
    if known.raw_eval == NO_SCORE:
        known.raw_eval = evaluate(worker)
    cdef int error = expected_error(&worker.errors[worker.board.turn], &worker.board)
    return max(-MAX_EVAL, min(known.raw_eval + error, MAX_EVAL))


cdef inline int best_guess(const Recall* known, int static_eval) noexcept nogil:
    """A stored search knows better than the evaluation, where its bound points the right way."""
    if known.bound != NO_BOUND and not is_decisive(known.score) and settles(known, static_eval):
        return known.score
    return static_eval
