# The squares that a group of pieces attacks, once and twice. The networks and the policy take features from them.

from libc.stdint cimport uint8_t

from cython_ext.bitboard cimport Bitboard, attacks, far_ranks, pop_first, whole_board
from cython_ext.board cimport Board, pieces
from cython_ext.pieces cimport GOLD, KNIGHT, LANCE, PAWN, SILVER, piece_of

cdef struct AttackMap:
    Bitboard once
    Bitboard twice

cdef struct LeastAttackers:  # each holds those before it
    Bitboard by_pawns
    Bitboard by_small  # lances and knights too
    Bitboard by_minors  # and the generals


cdef inline void add(AttackMap* attack_map, Bitboard squares) noexcept nogil:
    attack_map.twice |= attack_map.once & squares
    attack_map.once |= squares


cdef inline void add_movers(AttackMap* attack_map, const Board* board, int side, int mover) noexcept nogil:
    cdef Bitboard origins = pieces(board, side, mover)
    while origins:
        add(attack_map, attacks(piece_of(side, mover), pop_first(&origins), board.occupied))


cdef inline Bitboard ahead(int side, Bitboard squares) noexcept nogil:
    squares &= ~far_ranks(side, 1)
    return squares << 1 if side else squares >> 1


cdef inline void add_to_both_sides(AttackMap* attack_map, AttackMap squares) noexcept nogil:
    """The squares one file to the left of these, and those one to the right."""
    attack_map.twice |= squares.twice << 9 & whole_board() | squares.twice >> 9
    add(attack_map, squares.once << 9 & whole_board())
    add(attack_map, squares.once >> 9)


cdef inline AttackMap minor_attacks(LeastAttackers* least, const Board* board, int side) noexcept nogil:
    """Of all but the king and the major pieces. Those that step do so all at once, which needs no loop."""
    least.by_pawns = ahead(side, pieces(board, side, PAWN))
    cdef AttackMap found = AttackMap(least.by_pawns, 0)
    add_movers(&found, board, side, LANCE)
    add_to_both_sides(&found, AttackMap(ahead(side, ahead(side, pieces(board, side, KNIGHT))), 0))
    least.by_small = found.once
    cdef Bitboard silvers = pieces(board, side, SILVER), golds = pieces(board, side, GOLD)
    cdef AttackMap before_sidestep = AttackMap(ahead(side, silvers | golds), 0)
    add(&found, before_sidestep.once)
    add(&found, ahead(side ^ 1, golds))
    add(&before_sidestep, golds)
    add(&before_sidestep, ahead(side ^ 1, silvers))
    add_to_both_sides(&found, before_sidestep)
    least.by_minors = found.once
    return found


cdef inline int holds(const Bitboard* squares, int square) noexcept nogil:
    """As `has`, but faster for a bitboard that is in memory."""
    return (<const uint8_t*>squares)[square >> 3] >> (square & 7) & 1
