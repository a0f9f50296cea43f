# Attack maps: for each square, who attacks it, and what a piece there would attack.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy, memset

from cython_ext.attack_map cimport AttackMap, LeastAttackers, add, add_movers, holds, minor_attacks
from cython_ext.bitboard cimport (
    Bitboard, around, bishop_attacks, bit, count, lance_attacks, pawn_attacks, pop_first, reach, rook_attacks,
)
from cython_ext.board cimport Board
from cython_ext.checks cimport find_checking_squares
from cython_ext.pieces cimport (
    BISHOP, DRAGON, GOLD, HORSE, KINDS, KING, KNIGHT, LANCE, NO_SQUARE, ORIGINS, PAWN, PROMOTED, ROOK, SILVER,
)

cdef enum:
    CONTROLS = 32
    ATTACKER_SETS = 128
    THREAT_TYPES = 8
    PRESSURES = 4

cdef struct AttackMaps:
    # A bit each: the opponent attacks it, does so twice, does so with a pawn; we attack it, and do so twice.
    uint8_t control[ORIGINS]
    # A bit each: their bishop attacks it, their rook, our bishop, our rook and our pawn. Then their least attacker.
    uint8_t attackers[ORIGINS]
    bint has_loose_piece  # one of ours, and no pawn, is attacked by a pawn or is attacked and undefended
    int pressure[2]  # on their king, and on ours
    AttackMap threats[KINDS]  # the squares that each kind would attack a victim from
    Bitboard checking[KINDS]

cdef struct SideAttacks:
    AttackMap all
    LeastAttackers least
    Bitboard by_bishops
    Bitboard by_rooks


cdef inline Bitboard add_majors(AttackMap* attack_map, const Board* board, int side, int mover) noexcept nogil:
    """Returns the squares on their lines."""
    cdef AttackMap lines = AttackMap(0, 0)
    add_movers(&lines, board, side, mover)
    add(attack_map, lines.once)
    attack_map.twice |= lines.twice
    return lines.once


cdef inline void find_attacks(SideAttacks* attacks, const Board* board, int side) noexcept nogil:
    cdef AttackMap found = minor_attacks(&attacks.least, board, side)
    add_movers(&found, board, side, KING)
    attacks.by_bishops = add_majors(&found, board, side, BISHOP)
    attacks.by_rooks = add_majors(&found, board, side, ROOK)
    attacks.all = found


cdef inline uint64_t spread(const Bitboard* squares, int eighth) noexcept nogil:
    """Eight of the squares, a byte for each."""
    cdef uint64_t bits = (<const uint8_t*>squares)[eighth] * 0x0101010101010101ULL & 0x8040201008040201ULL
    return (bits + 0x7F7F7F7F7F7F7F7FULL) >> 7 & 0x0101010101010101ULL


cdef inline void find_control(AttackMaps* maps, const SideAttacks* ours, const SideAttacks* theirs) noexcept nogil:
    cdef Bitboard by_generals = theirs.least.by_minors & ~theirs.least.by_small
    cdef Bitboard least_is_odd = by_generals | theirs.least.by_pawns
    cdef uint64_t row
    cdef int at
    for at in range(ORIGINS // 8):
        row = spread(&theirs.all.once, at) + 2 * spread(&theirs.all.twice, at) + 4 * spread(&theirs.least.by_pawns, at)
        row += 8 * spread(&ours.all.once, at) + 16 * spread(&ours.all.twice, at)
        memcpy(&maps.control[8 * at], &row, 8)
        row = spread(&theirs.by_bishops, at) + 2 * spread(&theirs.by_rooks, at)
        row += 4 * spread(&ours.by_bishops, at) + 8 * spread(&ours.by_rooks, at) + 16 * spread(&ours.least.by_pawns, at)
        row += 32 * spread(&least_is_odd, at) + 64 * spread(&theirs.least.by_small, at)
        memcpy(&maps.attackers[8 * at], &row, 8)


cdef inline void find_threats(AttackMap* threats, const Board* board, Bitboard defended) noexcept nogil:
    """A victim is a better piece, or a loose one that is no pawn. Look back from it as the other side."""
    cdef int them = board.turn ^ 1, square, kind
    cdef Bitboard victims = board.side[them] & ~board.movers[PAWN] & ~bit(board.king[them])
    cdef Bitboard for_majors = victims & (~defended | board.movers[ROOK])
    cdef Bitboard for_generals = for_majors | victims & board.movers[BISHOP]
    cdef Bitboard for_small = for_generals | victims & (board.movers[SILVER] | board.movers[GOLD])
    cdef AttackMap lance = AttackMap(0, 0), knight = lance, silver = lance, gold = lance, bishop = lance, rook = lance
    while for_small:
        square = pop_first(&for_small)
        add(&lance, lance_attacks(them, square, board.occupied))
        add(&knight, reach(them, KNIGHT, square))
    while for_generals:
        square = pop_first(&for_generals)
        add(&silver, reach(them, SILVER, square))
        add(&gold, reach(them, GOLD, square))
    while for_majors:
        square = pop_first(&for_majors)
        add(&bishop, bishop_attacks(square, board.occupied))
        add(&rook, rook_attacks(square, board.occupied))
    # A pawn cannot fork, so its second set tells that the victim is a major piece.
    threats[PAWN].once = pawn_attacks(them, victims)
    threats[PAWN].twice = pawn_attacks(them, victims & (board.movers[BISHOP] | board.movers[ROOK]))
    threats[LANCE], threats[KNIGHT], threats[SILVER], threats[GOLD] = lance, knight, silver, gold
    threats[BISHOP], threats[HORSE], threats[ROOK], threats[DRAGON] = bishop, bishop, rook, rook
    threats[KING] = AttackMap(0, 0)
    for kind in range(PAWN, SILVER + 1):
        threats[kind + PROMOTED] = gold


cdef inline int pressure_on(int king, const AttackMap* attackers) noexcept nogil:
    return min(count(around(king) & attackers.once), PRESSURES - 1)


cdef inline void find_attack_maps(AttackMaps* maps, const Board* board) noexcept nogil:
    cdef int us = board.turn, them = us ^ 1
    cdef SideAttacks ours, theirs
    find_attacks(&ours, board, us)
    find_attacks(&theirs, board, them)
    find_control(maps, &ours, &theirs)
    cdef Bitboard unsafe = theirs.least.by_pawns | theirs.all.once & ~ours.all.once
    maps.has_loose_piece = board.side[us] & ~board.movers[PAWN] & unsafe != 0
    maps.pressure[0] = pressure_on(board.king[them], &ours.all)
    maps.pressure[1] = pressure_on(board.king[us], &theirs.all)
    find_threats(maps.threats, board, theirs.all.once)
    if board.king[them] == NO_SQUARE:
        memset(maps.checking, 0, sizeof(maps.checking))
    else:
        find_checking_squares(board, maps.checking)


cdef inline int threat_type(const AttackMaps* maps, int kind, int square) noexcept nogil:
    """A bit each: a piece there would threaten, fork, and check."""
    return (
        holds(&maps.threats[kind].once, square) + 2 * holds(&maps.threats[kind].twice, square)
        + 4 * holds(&maps.checking[kind], square)
    )
