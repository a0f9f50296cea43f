# The features of a quiet move: who attacks its target and its origin, what it would attack, where it goes as seen from
# either king and from the last move, what stands ahead of it there, and how far the game has gone.

from libc.stdint cimport uint8_t

from cython_ext.bitboard cimport count, geometry
from cython_ext.board cimport Board, piece_after
from cython_ext.pieces cimport (
    GOLD, KINDS, NO_SQUARE, PAWN, PIECES, SQUARES, hand_count, is_drop, is_promotion, kind_of, move_t, origin_of,
    target_of,
)
from searchers.policy._attack_maps cimport (
    ATTACKER_SETS, CONTROLS, PRESSURES, THREAT_TYPES, AttackMaps, find_attack_maps, threat_type,
)

cdef enum:
    FEATURES = 11
    DROP_FEATURES = 9  # the others are of the origin
    RELATIVE_SQUARES = 9 * 17 + 1  # how many files aside, and ranks ahead or behind; the last is from nowhere
    LAST_MOVES = 6  # a move, a drop or a capture, by a pawn or not
    STAGES = 4 * 4 * 2  # by the pieces in hand, of all kinds and of the mover's, and whether a piece is loose

# The weights have a row for each mover: a kind that is moved, or one that is dropped or has just promoted.
cdef enum:
    MOVERS = 2 * KINDS
    BY_TARGET = 0
    BY_ORIGIN = BY_TARGET + CONTROLS * THREAT_TYPES
    BY_SQUARE = BY_ORIGIN + CONTROLS * 2
    BY_THEIR_KING = BY_SQUARE + 2 * SQUARES
    BY_OUR_KING = BY_THEIR_KING + PRESSURES * RELATIVE_SQUARES
    BY_LAST_MOVE = BY_OUR_KING + PRESSURES * RELATIVE_SQUARES
    VERSION_1_ROW = BY_LAST_MOVE + LAST_MOVES * RELATIVE_SQUARES
    BY_TARGET_ATTACKERS = VERSION_1_ROW
    BY_SQUARE_AHEAD = BY_TARGET_ATTACKERS + ATTACKER_SETS * 2
    BY_STAGE = BY_SQUARE_AHEAD + PIECES * CONTROLS * 2
    BY_ORIGIN_ATTACKERS = BY_STAGE + STAGES * 4 * 9
    BY_DIRECTION = BY_ORIGIN_ATTACKERS + ATTACKER_SETS * 2
    ROW = BY_DIRECTION + 2 * SQUARES * 9
    WEIGHTS = MOVERS * ROW

cdef uint8_t relative_squares[2][SQUARES + 1][SQUARES]  # [side to move][anchor][square]

cdef struct Target:  # as the side to move sees a square
    uint8_t rank
    uint8_t ahead  # the next square of its file; on the last rank, itself

cdef Target targets[2][SQUARES]

cdef struct Anchor:  # a square from which others are measured
    const uint8_t* relative_squares
    int start  # of its weights within a row

cdef struct PositionFeatures:  # what all the moves of one position have in common
    AttackMaps maps
    Anchor their_king
    Anchor our_king
    Anchor last_move
    int stages[KINDS]  # the start of the weights within a row

cdef struct TargetFeatures:  # what all the moves to one square have in common
    int square
    int control
    int by_square
    int by_their_king
    int by_our_king
    int by_last_move
    int by_attackers
    int by_square_ahead
    int within_stage


cdef inline Anchor anchor_at(const Board* board, int square, int start, int variant) noexcept nogil:
    return Anchor(&relative_squares[board.turn][square][0], start + variant * RELATIVE_SQUARES)


cdef inline void find_position_features(PositionFeatures* position, const Board* board) noexcept nogil:
    cdef move_t last = board.now.move
    cdef int variant = 3 * (kind_of(board.now.moved) == PAWN) + 2 * (board.now.captured != 0) + is_drop(last)
    find_attack_maps(&position.maps, board)
    position.their_king = anchor_at(board, board.king[board.turn ^ 1], BY_THEIR_KING, position.maps.pressure[0])
    position.our_king = anchor_at(board, board.king[board.turn], BY_OUR_KING, position.maps.pressure[1])
    position.last_move = anchor_at(board, target_of(last) if board.now.moved else NO_SQUARE, BY_LAST_MOVE, variant)
    cdef int kind, held, in_hands = min((40 - count(board.occupied)) // 4, 3)
    for kind in range(KINDS):
        held = min(hand_count(board.hands[board.turn], kind), 3) if PAWN <= kind <= GOLD else 0
        position.stages[kind] = BY_STAGE + 4 * 9 * (8 * in_hands + 2 * held + position.maps.has_loose_piece)


cdef inline int row_of(const Board* board, move_t move) noexcept nogil:
    return ROW * (kind_of(piece_after(board, move)) + KINDS * (is_drop(move) | is_promotion(move)))


cdef inline TargetFeatures target_features(
    const PositionFeatures* position, const Board* board, int square
) noexcept nogil:
    cdef const AttackMaps* maps = &position.maps
    cdef Target seen = targets[board.turn][square]
    cdef int is_attacked = maps.control[square] & 1, piece_ahead = board.piece_on[seen.ahead] ^ (KINDS * board.turn)
    return TargetFeatures(
        square=square,
        control=maps.control[square],
        by_square=BY_SQUARE + SQUARES * board.turn + square,
        by_their_king=position.their_king.start + position.their_king.relative_squares[square],
        by_our_king=position.our_king.start + position.our_king.relative_squares[square],
        by_last_move=position.last_move.start + position.last_move.relative_squares[square],
        by_attackers=BY_TARGET_ATTACKERS + 2 * maps.attackers[square],
        by_square_ahead=BY_SQUARE_AHEAD + 2 * (CONTROLS * piece_ahead + maps.control[seen.ahead]) + is_attacked,
        within_stage=4 * seen.rank + is_attacked,
    )


cdef inline void find_shared_features(
    const PositionFeatures* position, const TargetFeatures* target, int kind, int origin_control, bint drops,
    int* features
) noexcept nogil:
    """Those that a drop has too."""
    cdef int threat = threat_type(&position.maps, kind, target.square)
    features[0] = BY_TARGET + THREAT_TYPES * target.control + threat
    features[1] = BY_ORIGIN + 2 * origin_control + (target.control & 1)
    features[2] = target.by_square
    features[3] = target.by_their_king
    features[4] = target.by_our_king
    features[5] = target.by_last_move
    features[6] = target.by_attackers + ((target.control >> (4 - drops)) & 1)
    features[7] = target.by_square_ahead
    features[8] = position.stages[kind] + target.within_stage + 2 * (threat != 0)


cdef inline int find_features(
    const PositionFeatures* position, const Board* board, move_t move, int* features
) noexcept nogil:
    """Writes the move's places in its row, and returns how many."""
    cdef const AttackMaps* maps = &position.maps
    cdef TargetFeatures target = target_features(position, board, target_of(move))
    cdef int kind = kind_of(piece_after(board, move)), origin = origin_of(move)
    find_shared_features(position, &target, kind, maps.control[origin], is_drop(move), features)
    if is_drop(move):
        return DROP_FEATURES
    features[9] = BY_ORIGIN_ATTACKERS + 2 * maps.attackers[origin] + (maps.control[origin] >> 3 & 1)
    features[10] = BY_DIRECTION + 9 * (SQUARES * board.turn + origin) + geometry.direction[origin][target.square]
    return FEATURES
