# The squares that a group of pieces attacks, once and twice. The networks and the policy take features from them.

from libc.stdint cimport uint8_t

from cython_ext.bitboard cimport Bitboard, attacks, pop_first
from cython_ext.board cimport Board, pieces
from cython_ext.pieces cimport piece_of

cdef struct AttackMap:
    Bitboard once
    Bitboard twice


cdef inline void add(AttackMap* attack_map, Bitboard squares) noexcept nogil:
    attack_map.twice |= attack_map.once & squares
    attack_map.once |= squares


cdef inline void add_movers(AttackMap* attack_map, const Board* board, int side, int mover) noexcept nogil:
    cdef Bitboard origins = pieces(board, side, mover)
    while origins:
        add(attack_map, attacks(piece_of(side, mover), pop_first(&origins), board.occupied))


cdef inline int holds(const Bitboard* squares, int square) noexcept nogil:
    """As `has`, but faster for a bitboard that is in memory."""
    return (<const uint8_t*>squares)[square >> 3] >> (square & 7) & 1
