"""Fills the tables of bitboard.pxd, once, at import."""

from cython_ext.pieces cimport BLACK, GOLD, KNIGHT, PAWN, PROMOTED, SILVER, WHITE, file_of, rank_of


# The eight directions as Black sees them, clockwise from forward, and the knight's two jumps.
cdef int[11] FILE_STEP = [0, 0, -1, -1, -1, 0, 1, 1, 1, -1, 1]
cdef int[11] RANK_STEP = [0, -1, -1, 0, 1, 1, 1, 0, -1, -2, -2]

cdef enum:
    FORWARD = 1 << 1
    FORWARD_DIAGONALS = 1 << 2 | 1 << 8
    SIDEWAYS = 1 << 3 | 1 << 7
    BACKWARD_DIAGONALS = 1 << 4 | 1 << 6
    BACKWARD = 1 << 5
    JUMPS = 1 << 9 | 1 << 10
    DIAGONALS = FORWARD_DIAGONALS | BACKWARD_DIAGONALS
    STRAIGHTS = FORWARD | SIDEWAYS | BACKWARD


cdef Bitboard walk(int side, int square, int directions, int distance) noexcept:
    cdef Bitboard squares = 0
    cdef int direction, steps, file, rank, sign = -1 if side == WHITE else 1
    for direction in range(1, 11):
        if directions >> direction & 1:
            for steps in range(1, distance + 1):
                file = file_of(square) + sign * steps * FILE_STEP[direction]
                rank = rank_of(square) + sign * steps * RANK_STEP[direction]
                if 0 <= file < 9 and 0 <= rank < 9:
                    squares |= bit(9 * file + rank)
    return squares


cdef void fill_squares() noexcept:
    cdef int square, ranks
    for square in range(SQUARES):
        geometry.square[square] = <Bitboard>1 << square
        geometry.file[file_of(square)] |= bit(square)
        for ranks in range(rank_of(square) + 1, 10):
            geometry.far_ranks[BLACK][ranks] |= bit(square)
            geometry.far_ranks[WHITE][ranks] |= <Bitboard>1 << (80 - square)


cdef void fill_reach(int kind, int steps, int slides) noexcept:
    cdef int side, square
    for side in range(2):
        for square in range(SQUARES):
            geometry.reach[piece_of(side, kind)][square] = walk(side, square, steps, 1) | walk(side, square, slides, 8)


cdef void fill_pieces() noexcept:
    cdef int kind
    fill_reach(PAWN, FORWARD, 0)
    fill_reach(LANCE, 0, FORWARD)
    fill_reach(KNIGHT, JUMPS, 0)
    fill_reach(SILVER, FORWARD | DIAGONALS, 0)
    fill_reach(GOLD, STRAIGHTS | FORWARD_DIAGONALS, 0)
    for kind in range(PAWN, SILVER + 1):
        fill_reach(kind + PROMOTED, STRAIGHTS | FORWARD_DIAGONALS, 0)
    fill_reach(BISHOP, 0, DIAGONALS)
    fill_reach(ROOK, 0, STRAIGHTS)
    fill_reach(HORSE, STRAIGHTS, DIAGONALS)
    fill_reach(DRAGON, DIAGONALS, STRAIGHTS)
    fill_reach(KING, STRAIGHTS | DIAGONALS, 0)


cdef void fill_rays(int square) noexcept:
    cdef int direction, steps, other
    for direction in range(1, 9):
        geometry.ray[square][direction] = walk(BLACK, square, 1 << direction, 8)
        for steps in range(1, count(geometry.ray[square][direction]) + 1):
            other = square + steps * (9 * FILE_STEP[direction] + RANK_STEP[direction])
            geometry.direction[square][other] = direction
            geometry.between[square][other] = walk(BLACK, square, 1 << direction, steps - 1)


cdef void fill_crossing(int square, int line, int direction) noexcept:
    cdef Crossing* crossing = &geometry.crossing[square][line]
    crossing.squares = geometry.ray[square][direction] | geometry.ray[square][direction + 4]
    cdef Bitboard inner = crossing.squares & ~geometry.file[0] & ~geometry.file[8]
    crossing.inner = <uint64_t>(inner >> 9)
    cdef int other
    while inner:
        other = pop_first(&inner)
        crossing.gather |= <uint64_t>1 << (56 + file_of(other) - (other - 9))


cdef void fill_slides(int start, int blockers) noexcept:
    """A slider on place `start` of a line of nine, with `blockers` on places 1 to 7."""
    cdef int step, place
    for step in range(-1, 2, 2):
        place = start + step
        while 0 <= place < 9:
            geometry.files_reached[start][blockers] |= geometry.file[place]
            geometry.ranks_reached[start][blockers] |= geometry.far_ranks[BLACK][1] << place
            if blockers << 1 >> place & 1:
                break
            place += step


cdef void fill_king_zones(int king) noexcept:
    cdef int square
    for square in range(SQUARES):
        if square != king and abs(file_of(square) - file_of(king)) <= 2 and -3 <= rank_of(square) - rank_of(king) <= 2:
            geometry.king_zone[BLACK][king] |= bit(square)
            geometry.king_zone[WHITE][80 - king] |= bit(80 - square)


cdef void fill_geometry() noexcept:
    cdef int square, start, blockers
    fill_squares()
    fill_pieces()
    for square in range(SQUARES):
        fill_rays(square)
        fill_king_zones(square)
        fill_crossing(square, RANK_LINE, 3)
        fill_crossing(square, RISING_LINE, 2)
        fill_crossing(square, FALLING_LINE, 4)
    for start in range(9):
        for blockers in range(128):
            fill_slides(start, blockers)


fill_geometry()
