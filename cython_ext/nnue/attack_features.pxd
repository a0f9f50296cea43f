# The attack features of Kodachi's network: what is attacked, by what, and how well it is defended.
#
# A network can work this out from the pieces' squares, but only after billions of positions. A move changes attacks
# all over the board, so these features are in no accumulator: they are listed and added anew for each score.
# docs/formats.md gives their numbers.

from libc.stdint cimport int16_t

from cython_ext.attack_map cimport AttackMap, LeastAttackers, add, holds, minor_attacks
from cython_ext.bitboard cimport (
    Bitboard, around, bishop_attacks, bit, count, geometry, lance_attacks, pop_first, promotion_zone, reach,
    rook_attacks,
)
from cython_ext.board cimport Board, pieces
from cython_ext.nnue.features cimport KODACHI, KODACHI_FEATURES, KingBucket, king_buckets
from cython_ext.pieces cimport (
    BISHOP, DRAGON, GOLD, KNIGHT, LANCE, NO_SQUARE, PROMOTED, ROOK, SILVER, file_of, hand_count, kind_of,
    rank_of, seen_by, side_of,
)

cdef enum:
    CONTROLS = 3 * 2 * 4  # of an attacked square: its defenders, its attackers, and the least of those
    KING_ZONE = 5 * 6  # files and ranks
    MOBILITIES = 10

cdef enum:  # where each group of features begins
    ATTACKED_PIECES = KODACHI_FEATURES
    KING_ZONE_ATTACKS = ATTACKED_PIECES + 2 * DRAGON * 3 * CONTROLS
    MAJOR_MOBILITY = KING_ZONE_ATTACKS + KING_ZONE * 3 * CONTROLS
    KING_DANGER = MAJOR_MOBILITY + 2 * 4 * MOBILITIES * 4
    ALL_FEATURES = KING_DANGER + 4 * 64

cdef enum:
    MAX_MAJORS = 4
    MAX_ATTACK_FEATURES = 38 + MAX_MAJORS + KING_ZONE

cdef struct SideAttacks:
    AttackMap all
    Bitboard without_king
    Bitboard least[2]  # the least attacker, in two bits: a pawn, a lance or knight, a general, or any other
    int majors
    int major_squares[MAX_MAJORS]
    Bitboard major_attacks[MAX_MAJORS]

cdef struct AttackFeatures:  # of one perspective
    int count
    int16_t numbers[MAX_ATTACK_FEATURES]


cdef inline void add_majors(
    SideAttacks* attacks, AttackMap* found, const Board* board, int side, int mover
) noexcept nogil:
    cdef Bitboard origins = pieces(board, side, mover), reached
    cdef int square
    while origins:
        square = pop_first(&origins)
        reached = bishop_attacks(square, board.occupied) if mover == BISHOP else rook_attacks(square, board.occupied)
        reached |= around(square) if board.piece_on[square] & PROMOTED else 0
        add(found, reached)
        attacks.major_squares[attacks.majors], attacks.major_attacks[attacks.majors] = square, reached
        attacks.majors += 1


cdef inline void find_attacks(SideAttacks* attacks, const Board* board, int side) noexcept nogil:
    cdef LeastAttackers least
    cdef AttackMap found = minor_attacks(&least, board, side)
    attacks.least[0], attacks.least[1] = least.by_small & ~least.by_pawns | ~least.by_minors, ~least.by_small
    attacks.majors = 0
    add_majors(attacks, &found, board, side, BISHOP)
    add_majors(attacks, &found, board, side, ROOK)
    attacks.without_king = found.once
    add(&found, around(board.king[side]))
    attacks.all = found


cdef inline int control_of(const SideAttacks* attackers, const SideAttacks* defenders, int square) noexcept nogil:
    return (
        8 * (holds(&defenders.all.once, square) + holds(&defenders.all.twice, square))
        + 4 * holds(&attackers.all.twice, square)
        + 2 * holds(&attackers.least[1], square) + holds(&attackers.least[0], square)
    )


cdef inline void list_attacked_pieces(
    AttackFeatures* features, const Board* board, const SideAttacks* attacks
) noexcept nogil:
    """Each by its kind, its third of the board, and its control. They come first in both perspectives' lists."""
    cdef Bitboard victims = board.side[0] & attacks[1].all.once | board.side[1] & attacks[0].all.once
    cdef int square, side, number, listed = 0
    victims &= ~bit(board.king[0]) & ~bit(board.king[1])
    while victims:
        square = pop_first(&victims)
        side = side_of(board.piece_on[square])
        number = 3 * (kind_of(board.piece_on[square]) - 1) + <unsigned>rank_of(seen_by(side, square)) // 3
        number = ATTACKED_PIECES + CONTROLS * number + control_of(&attacks[side ^ 1], &attacks[side], square)
        features[side].numbers[listed], features[side ^ 1].numbers[listed] = number, number + DRAGON * 3 * CONTROLS
        listed += 1
    features[0].count = features[1].count = listed


cdef inline void append(AttackFeatures* features, int number) noexcept nogil:
    features.numbers[features.count] = number
    features.count += 1


cdef inline void list_mobility(
    AttackFeatures* features, const Board* board, const SideAttacks* attacks, int side
) noexcept nogil:
    """Each major piece by its safe moves, whether one enters the promotion zone, and whether it is attacked."""
    cdef const Bitboard* unsafe = &attacks[side ^ 1].all.once
    cdef Bitboard safe
    cdef int major, square, kind, number
    for major in range(attacks[side].majors):
        square = attacks[side].major_squares[major]
        safe = attacks[side].major_attacks[major] & ~board.side[side] & ~unsafe[0]
        kind = kind_of(board.piece_on[square])
        number = MOBILITIES * (2 * (kind > PROMOTED) + (kind & 7 == ROOK)) + min(count(safe), MOBILITIES - 1)
        number = MAJOR_MOBILITY + 4 * number + 2 * (safe & promotion_zone(side) != 0) + holds(unsafe, square)
        append(&features[side], number)
        append(&features[side ^ 1], number + 4 * MOBILITIES * 4)


cdef inline void list_king_zone(
    AttackFeatures* features, const Board* board, const SideAttacks* attacks, int us
) noexcept nogil:
    """Each attacked square near our king by its relative square, whose piece is on it, and its control."""
    cdef const KingBucket* bucket = &king_buckets[KODACHI][us][board.king[us]]
    cdef Bitboard squares = geometry.king_zone[us][board.king[us]] & attacks[us ^ 1].all.once
    cdef int square, piece, number
    while squares:
        square = pop_first(&squares)
        piece = board.piece_on[square]
        number = 6 * (file_of(bucket.bearing[square]) - 2) + rank_of(bucket.bearing[square]) - 1
        number = 3 * number + (piece != 0) * (1 + (side_of(piece) != us))
        append(features, KING_ZONE_ATTACKS + CONTROLS * number + control_of(&attacks[us ^ 1], &attacks[us], square))


cdef inline int king_danger(const Board* board, const SideAttacks* attacks, int us) noexcept nogil:
    """Our king's flight squares, and a bit for each kind in their hand that has a safe check."""
    cdef int king = board.king[us], them = us ^ 1, checks = 0
    cdef Bitboard flights = around(king) & ~attacks[them].all.once
    cdef Bitboard safe = ~board.occupied & ~attacks[us].without_king & ~flights
    if hand_count(board.hands[them], LANCE):
        checks |= lance_attacks(us, king, board.occupied) & safe != 0
    if hand_count(board.hands[them], KNIGHT):
        checks |= (reach(us, KNIGHT, king) & safe != 0) << 1
    if hand_count(board.hands[them], SILVER):
        checks |= (reach(us, SILVER, king) & safe != 0) << 2
    if hand_count(board.hands[them], BISHOP):
        checks |= (bishop_attacks(king, board.occupied) & safe != 0) << 3
    if hand_count(board.hands[them], ROOK):
        checks |= (rook_attacks(king, board.occupied) & safe != 0) << 4
    if hand_count(board.hands[them], GOLD):
        checks |= (reach(us, GOLD, king) & safe != 0) << 5
    return KING_DANGER + 64 * min(count(flights & ~board.side[us]), 3) + checks


cdef inline void list_side(
    AttackFeatures* features, const Board* board, const SideAttacks* attacks, int side
) noexcept nogil:
    list_mobility(features, board, attacks, side)
    if board.king[side] != NO_SQUARE:
        list_king_zone(&features[side], board, attacks, side)
        append(&features[side], king_danger(board, attacks, side))


cdef inline void list_attack_features(AttackFeatures* features, const Board* board) noexcept nogil:
    """Fills Black's perspective, and White's after it."""
    cdef SideAttacks attacks[2]
    find_attacks(&attacks[0], board, 0)
    find_attacks(&attacks[1], board, 1)
    list_attacked_pieces(features, board, attacks)
    list_side(features, board, attacks, 0)
    list_side(features, board, attacks, 1)
