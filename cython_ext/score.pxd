# Scores are for the side to move, with a pawn at 100.

from cython_ext.board cimport Board, in_check
from cython_ext.movegen cimport evasions
from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.rules cimport (
    INFERIOR_HAND, NO_REPETITION, REPETITION_DRAW, REPETITION_LOSS, REPETITION_WIN, Repetition, can_declare,
    has_scored_try, past_move_limit, repetition,
)

cdef enum:
    DRAW = 0
    MAX_EVAL = 27000  # no evaluation goes beyond it
    BETTER_HAND = 28000  # gaining pieces for nothing
    FOUL = 29000  # the opponent checks perpetually
    MATE_BOUND = 29900  # beyond it, a score counts the plies to the end of the game
    MATE = 32000
    INFINITE = 32001
    NO_SCORE = 32002
    SCORE_PER_LOG_ODDS = 600  # of winning


cdef inline int score_of(Repetition repeated) noexcept nogil:
    if repeated == REPETITION_DRAW:
        return DRAW
    if repeated == REPETITION_WIN or repeated == REPETITION_LOSS:
        return FOUL if repeated == REPETITION_WIN else -FOUL
    return -BETTER_HAND if repeated == INFERIOR_HAND else BETTER_HAND


cdef inline int ruled_score(const Board* board, int ply, int* span) noexcept nogil:
    """The score of a position that the rules settle without a look at its moves, or else NO_SCORE.

    With a score, `span` is how many plies of the path that led here it depends on.
    """
    if has_scored_try(board, board.turn ^ 1):
        span[0] = 0
        return ply - MATE
    if past_move_limit(board):
        span[0] = board.move_number
        return ply - MATE if is_mated(board) else DRAW
    cdef Repetition repeated = repetition(board, ply, span)
    if repeated != NO_REPETITION:
        return score_of(repeated)
    span[0] = 0
    return MATE - ply - 1 if can_declare(board) else NO_SCORE


cdef inline bint is_decisive(int score) noexcept nogil:
    return score > MAX_EVAL or score < -MAX_EVAL


cdef inline bint is_mated(const Board* board) noexcept nogil:
    cdef move_t[MAX_MOVES] moves
    return in_check(board) and not evasions(board, moves, False)


cdef inline float one_ply_earlier(float score) noexcept nogil:
    """For the side that has just moved. For searches that count a mate's plies from each node, and not the root."""
    return 1 - score if score >= MATE_BOUND else -1 - score if score <= -MATE_BOUND else -score
