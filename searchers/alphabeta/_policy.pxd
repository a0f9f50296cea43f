# How likely a quiet move is to be best, before any search: the sum of six weights, learned from Kodachi's games.
#
# A node has a hundred quiet moves, most of them drops, and the histories have seen few. The policy knows what holds
# in any game: not to hang a piece, to save one, to fork, to answer the last move, and to close in on a king.

from libc.limits cimport INT_MIN
from libc.stdint cimport int8_t, uint8_t

from cython_ext.board cimport Board, in_check, is_capture, piece_after
from cython_ext.pieces cimport (
    KINDS, MAX_MOVES, NO_SQUARE, PAWN, SQUARES, is_drop, is_promotion, kind_of, move_t, origin_of, target_of,
)
from searchers.alphabeta._terrain cimport AIMS, CONTESTS, PRESSURES, Terrain, aim_of, survey

cdef enum:
    FEATURES = 6
    LIKELIER = 16  # by a factor of e
    BEARINGS = 9 * 17 + 1  # how many files aside, and ranks ahead or behind; the last is from nowhere
    LAST_MOVES = 6  # a move, a drop or a capture, by a pawn or not

# The weights have a row for each mover: a kind that is moved, or one that is dropped or has just promoted.
cdef enum:
    MOVERS = 2 * KINDS
    BY_TARGET = 0
    BY_ORIGIN = BY_TARGET + CONTESTS * AIMS
    BY_SQUARE = BY_ORIGIN + CONTESTS * 2
    BY_THEIR_KING = BY_SQUARE + 2 * SQUARES
    BY_OUR_KING = BY_THEIR_KING + PRESSURES * BEARINGS
    BY_LAST_MOVE = BY_OUR_KING + PRESSURES * BEARINGS
    ROW = BY_LAST_MOVE + LAST_MOVES * BEARINGS
    WEIGHTS = MOVERS * ROW

cdef struct Policy:
    int8_t weights[WEIGHTS]
    uint8_t bearings[2][SQUARES + 1][SQUARES]  # [side that looks][landmark][square]

cdef Policy policy

cdef struct Landmark:
    const uint8_t* bearings
    int start  # of its weights within a row

cdef struct Outlook:  # what all the moves of one position have in common
    Terrain terrain
    Landmark their_king
    Landmark our_king
    Landmark last_move


cdef inline Landmark landmark(const Board* board, int square, int start, int variant) noexcept nogil:
    return Landmark(&policy.bearings[board.turn][square][0], start + variant * BEARINGS)


cdef inline void look_round(Outlook* outlook, const Board* board) noexcept nogil:
    cdef move_t last = board.now.move
    cdef int variant = 3 * (kind_of(board.now.moved) == PAWN) + 2 * (board.now.captured != 0) + is_drop(last)
    survey(&outlook.terrain, board)
    outlook.their_king = landmark(board, board.king[board.turn ^ 1], BY_THEIR_KING, outlook.terrain.pressure[0])
    outlook.our_king = landmark(board, board.king[board.turn], BY_OUR_KING, outlook.terrain.pressure[1])
    outlook.last_move = landmark(board, target_of(last) if board.now.moved else NO_SQUARE, BY_LAST_MOVE, variant)


cdef inline int find_features(const Outlook* outlook, const Board* board, move_t move, int* features) noexcept nogil:
    """Returns the start of the move's row, and writes its places in that row."""
    cdef int kind = kind_of(piece_after(board, move)), target = target_of(move)
    cdef int contest = outlook.terrain.contest[target]
    features[0] = BY_TARGET + AIMS * contest + aim_of(&outlook.terrain, kind, target)
    features[1] = BY_ORIGIN + 2 * outlook.terrain.contest[origin_of(move)] + (contest & 1)
    features[2] = BY_SQUARE + SQUARES * board.turn + target
    features[3] = outlook.their_king.start + outlook.their_king.bearings[target]
    features[4] = outlook.our_king.start + outlook.our_king.bearings[target]
    features[5] = outlook.last_move.start + outlook.last_move.bearings[target]
    return ROW * (kind + KINDS * (is_drop(move) | is_promotion(move)))


cdef inline int likelihood(const Outlook* outlook, const Board* board, move_t move) noexcept nogil:
    """A logarithm, of which only differences between one position's moves mean anything."""
    cdef int[FEATURES] features
    cdef const int8_t* row = &policy.weights[find_features(outlook, board, move, features)]
    cdef int i, total = 0
    for i in range(FEATURES):
        total += row[features[i]]
    return total


cdef inline bint is_known(const Board* board, move_t move) noexcept nogil:
    """The policy has learned neither captures nor evasions."""
    return not in_check(board) and not is_capture(board, move)


cdef inline void find_surprises(const Board* board, const move_t* moves, int count, int* surprises) noexcept nogil:
    """How much less likely each move is than the likeliest, or 0 if that is not known."""
    cdef Outlook outlook
    cdef int[MAX_MOVES] likelihoods
    cdef int i, likeliest = INT_MIN
    look_round(&outlook, board)
    for i in range(count):
        if is_known(board, moves[i]):
            likelihoods[i] = likelihood(&outlook, board, moves[i])
            likeliest = max(likeliest, likelihoods[i])
    for i in range(count):
        surprises[i] = likeliest - likelihoods[i] if is_known(board, moves[i]) else 0
