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


cdef inline int find_features(
    const PositionFeatures* position, const Board* board, move_t move, int* features
) noexcept nogil:
    """Writes the move's places in its row, and returns how many."""
    cdef const AttackMaps* maps = &position.maps
    cdef int kind = kind_of(piece_after(board, move)), target = target_of(move), origin = origin_of(move)
    cdef int control = maps.control[target], is_attacked = control & 1, threat = threat_type(maps, kind, target)
    cdef Target seen = targets[board.turn][target]
    cdef int piece_ahead = board.piece_on[seen.ahead] ^ (KINDS * board.turn)
    features[0] = BY_TARGET + THREAT_TYPES * control + threat
    features[1] = BY_ORIGIN + 2 * maps.control[origin] + is_attacked
    features[2] = BY_SQUARE + SQUARES * board.turn + target
    features[3] = position.their_king.start + position.their_king.relative_squares[target]
    features[4] = position.our_king.start + position.our_king.relative_squares[target]
    features[5] = position.last_move.start + position.last_move.relative_squares[target]
    features[6] = BY_TARGET_ATTACKERS + 2 * maps.attackers[target] + ((control >> (4 - is_drop(move))) & 1)
    features[7] = BY_SQUARE_AHEAD + 2 * (CONTROLS * piece_ahead + maps.control[seen.ahead]) + is_attacked
    features[8] = position.stages[kind] + 4 * seen.rank + 2 * (threat != 0) + is_attacked
    if is_drop(move):
        return DROP_FEATURES
    features[9] = BY_ORIGIN_ATTACKERS + 2 * maps.attackers[origin] + (maps.control[origin] >> 3 & 1)
    features[10] = BY_DIRECTION + 9 * (SQUARES * board.turn + origin) + geometry.direction[origin][target]
    return FEATURES
