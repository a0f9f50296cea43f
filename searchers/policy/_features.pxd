# The six features of a quiet move: who attacks its target and what it would attack from there, who attacks its origin,
# the target itself, and the target's relative square from either king and from the last move.

from libc.stdint cimport uint8_t

from cython_ext.board cimport Board, piece_after
from cython_ext.pieces cimport (
    KINDS, NO_SQUARE, PAWN, SQUARES, is_drop, is_promotion, kind_of, move_t, origin_of, target_of,
)
from searchers.policy._attack_maps cimport CONTROLS, PRESSURES, THREAT_TYPES, AttackMaps, find_attack_maps, threat_type

cdef enum:
    FEATURES = 6
    RELATIVE_SQUARES = 9 * 17 + 1  # how many files aside, and ranks ahead or behind; the last is from nowhere
    LAST_MOVES = 6  # a move, a drop or a capture, by a pawn or not

# The weights have a row for each mover: a kind that is moved, or one that is dropped or has just promoted.
cdef enum:
    MOVERS = 2 * KINDS
    BY_TARGET = 0
    BY_ORIGIN = BY_TARGET + CONTROLS * THREAT_TYPES
    BY_SQUARE = BY_ORIGIN + CONTROLS * 2
    BY_THEIR_KING = BY_SQUARE + 2 * SQUARES
    BY_OUR_KING = BY_THEIR_KING + PRESSURES * RELATIVE_SQUARES
    BY_LAST_MOVE = BY_OUR_KING + PRESSURES * RELATIVE_SQUARES
    ROW = BY_LAST_MOVE + LAST_MOVES * RELATIVE_SQUARES
    WEIGHTS = MOVERS * ROW

cdef uint8_t relative_squares[2][SQUARES + 1][SQUARES]  # [side to move][anchor][square]

cdef struct Anchor:  # a square from which others are measured
    const uint8_t* relative_squares
    int start  # of its weights within a row

cdef struct PositionFeatures:  # what all the moves of one position have in common
    AttackMaps maps
    Anchor their_king
    Anchor our_king
    Anchor last_move


cdef inline Anchor anchor_at(const Board* board, int square, int start, int variant) noexcept nogil:
    return Anchor(&relative_squares[board.turn][square][0], start + variant * RELATIVE_SQUARES)


cdef inline void find_position_features(PositionFeatures* position, const Board* board) noexcept nogil:
    cdef move_t last = board.now.move
    cdef int variant = 3 * (kind_of(board.now.moved) == PAWN) + 2 * (board.now.captured != 0) + is_drop(last)
    find_attack_maps(&position.maps, board)
    position.their_king = anchor_at(board, board.king[board.turn ^ 1], BY_THEIR_KING, position.maps.pressure[0])
    position.our_king = anchor_at(board, board.king[board.turn], BY_OUR_KING, position.maps.pressure[1])
    position.last_move = anchor_at(board, target_of(last) if board.now.moved else NO_SQUARE, BY_LAST_MOVE, variant)


cdef inline int find_features(
    const PositionFeatures* position, const Board* board, move_t move, int* features
) noexcept nogil:
    """Returns the start of the move's row, and writes its places in that row."""
    cdef int kind = kind_of(piece_after(board, move)), target = target_of(move)
    cdef int control = position.maps.control[target]
    features[0] = BY_TARGET + THREAT_TYPES * control + threat_type(&position.maps, kind, target)
    features[1] = BY_ORIGIN + 2 * position.maps.control[origin_of(move)] + (control & 1)
    features[2] = BY_SQUARE + SQUARES * board.turn + target
    features[3] = position.their_king.start + position.their_king.relative_squares[target]
    features[4] = position.our_king.start + position.our_king.relative_squares[target]
    features[5] = position.last_move.start + position.last_move.relative_squares[target]
    return ROW * (kind + KINDS * (is_drop(move) | is_promotion(move)))
