# Sets of squares, and the squares that each piece attacks.
#
# A bitboard is one 128-bit integer whose bit n is square n. A rank or a diagonal has one square on each file,
# so one multiplication gathers its seven inner squares into a number, and one small table answers for all of
# them, as in kindergarten bitboards. That needs no special instruction, and the tables fit the first-level cache.

from libc.stdint cimport uint8_t, uint64_t

from cython_ext.intrinsics cimport count_ones, trailing_zeros, uint128_t
from cython_ext.pieces cimport BISHOP, DRAGON, HORSE, KING, LANCE, PIECES, ROOK, SQUARES, kind_of, piece_of, side_of

ctypedef uint128_t Bitboard

cdef enum:
    RANK_LINE = 0
    RISING_LINE = 1
    FALLING_LINE = 2

cdef struct Crossing:  # a rank or a diagonal, which crosses the files
    Bitboard squares
    uint64_t inner  # its squares on files 2 to 8, less 9: only these can block
    uint64_t gather  # multiplies them into the top seven bits

cdef struct Geometry:
    Bitboard square[SQUARES + 1]
    Bitboard file[9]
    Bitboard far_ranks[2][10]  # [side][n]: the n ranks farthest from that side
    Bitboard reach[PIECES][SQUARES + 1]  # attacks on an empty board
    Crossing crossing[SQUARES][3]
    Bitboard files_reached[9][128]  # [own file][blockers]: whole files, to be cut down to a crossing
    Bitboard ranks_reached[9][128]  # [own rank][blockers]: whole ranks, to be cut down to a file
    uint8_t direction[SQUARES + 1][SQUARES]  # 1 to 8, or 0 when two squares share no line
    Bitboard ray[SQUARES + 1][9]  # [square][direction]
    Bitboard between[SQUARES + 1][SQUARES]
    Bitboard king_zone[2][SQUARES + 1]  # [side][king]: two files to either side, three ranks ahead and two behind

cdef Geometry geometry


cdef inline Bitboard bit(int square) noexcept nogil:
    return geometry.square[square]

cdef inline Bitboard whole_board() noexcept nogil:
    return (<Bitboard>1 << 81) - 1

cdef inline bint has(Bitboard squares, int square) noexcept nogil:
    return (squares & bit(square)) != 0

cdef inline bint several(Bitboard squares) noexcept nogil:
    return (squares & (squares - 1)) != 0

cdef inline int count(Bitboard squares) noexcept nogil:
    return count_ones(<uint64_t>squares) + count_ones(<uint64_t>(squares >> 64))

cdef inline int first(Bitboard squares) noexcept nogil:
    cdef uint64_t low = <uint64_t>squares
    # Arithmetic instead of a branch, which could not be predicted.
    cdef uint64_t in_high = -<uint64_t>(low == 0)
    return trailing_zeros(low | (<uint64_t>(squares >> 64) & in_high)) + <int>(in_high & 64)

cdef inline int pop_first(Bitboard* squares) noexcept nogil:
    cdef int square = first(squares[0])
    squares[0] &= squares[0] - 1
    return square


cdef inline Bitboard far_ranks(int side, int ranks) noexcept nogil:
    """As in `geometry`, but a constant if its arguments are."""
    return whole_board() // 511 * (511 ^ 511 >> ranks if side else (1 << ranks) - 1)

cdef inline Bitboard promotion_zone(int side) noexcept nogil:
    return far_ranks(side, 3)

cdef inline Bitboard reach(int side, int kind, int square) noexcept nogil:
    return geometry.reach[piece_of(side, kind)][square]

cdef inline Bitboard around(int square) noexcept nogil:
    return geometry.reach[KING][square]

cdef inline Bitboard between(int king, int square) noexcept nogil:
    return geometry.between[king][square]

cdef inline Bitboard ray_through(int king, int square) noexcept nogil:
    """The squares from next to `king`, through `square`, to the edge."""
    return geometry.ray[king][geometry.direction[king][square]]


cdef inline Bitboard crossing_attacks(int line, int square, Bitboard occupied) noexcept nogil:
    cdef const Crossing* crossing = &geometry.crossing[square][line]
    cdef uint64_t blockers = (<uint64_t>(occupied >> 9) & crossing.inner) * crossing.gather >> 57
    return geometry.files_reached[<unsigned>square // 9][blockers] & crossing.squares

cdef inline Bitboard file_attacks(int square, Bitboard occupied) noexcept nogil:
    """Whole ranks: the caller cuts them down to the file."""
    cdef unsigned file = <unsigned>square // 9
    # The inner squares of file 8 begin at bit 64, so no file's are split between the words.
    cdef uint64_t word = <uint64_t>(occupied >> 64) if file >= 7 else <uint64_t>occupied
    return geometry.ranks_reached[square - 9 * file][word >> ((9 * file + 1) & 63) & 127]

cdef inline Bitboard lance_attacks(int side, int square, Bitboard occupied) noexcept nogil:
    return file_attacks(square, occupied) & reach(side, LANCE, square)

cdef inline Bitboard rook_attacks(int square, Bitboard occupied) noexcept nogil:
    return (
        file_attacks(square, occupied) & geometry.file[<unsigned>square // 9]
        | crossing_attacks(RANK_LINE, square, occupied)
    )

cdef inline Bitboard bishop_attacks(int square, Bitboard occupied) noexcept nogil:
    return crossing_attacks(RISING_LINE, square, occupied) | crossing_attacks(FALLING_LINE, square, occupied)

cdef inline Bitboard attacks(int piece, int square, Bitboard occupied) noexcept nogil:
    cdef int kind = kind_of(piece)
    if kind == LANCE:
        return lance_attacks(side_of(piece), square, occupied)
    if kind == BISHOP:
        return bishop_attacks(square, occupied)
    if kind == ROOK:
        return rook_attacks(square, occupied)
    if kind == HORSE:
        return bishop_attacks(square, occupied) | around(square)
    if kind == DRAGON:
        return rook_attacks(square, occupied) | around(square)
    return geometry.reach[piece][square]

cdef inline Bitboard pawn_attacks(int side, Bitboard pawns) noexcept nogil:
    """Of all the pawns at once."""
    pawns &= ~geometry.far_ranks[side][1]
    return pawns << 1 if side else pawns >> 1
