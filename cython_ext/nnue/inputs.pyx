"""Fills the tables of inputs.pxd."""

from cython_ext.pieces cimport (
    DRAGON, GOLD, KING, KINDS, NO_SQUARE, PAWN, file_of, kind_of, rank_of, seen_by, side_of,
)

cdef enum:
    HALF_KP_PIECE_NUMBERS = 1548
    KODACHI_PER_SIDE = PLAIN_INPUTS // 2
    HOME = 44  # 5i: a side without a king is seen as if it stood here

cdef int[8] MOST_IN_HAND = [0, 18, 4, 4, 4, 2, 2, 4]

# YaneuraOu's first piece numbers, by kind. On the board the enemy's follow 81 later, and K-P adds the kings.
cdef int[KINDS] THEIR_BOARD = [0, 90, 252, 414, 576, 900, 1224, 738, 1548, 738, 738, 738, 738, 1062, 1386, 0]
cdef int[2][8] THEIR_HAND = [[0, 1, 39, 49, 59, 79, 85, 69], [0, 20, 44, 54, 64, 82, 88, 74]]

cdef Numbering[ARCHITECTURES][2][2] numberings  # [architecture][view][mirrored]


cdef int board_input(int architecture, bint is_enemy, int kind, int square) noexcept:
    if not PAWN <= kind <= DRAGON or (kind == KING and architecture == HALF_KP):
        return NO_INPUT
    if architecture == KODACHI:
        return KODACHI_PER_SIDE * is_enemy + SQUARES * (kind - 1) + square
    return THEIR_BOARD[kind] + SQUARES * is_enemy + square


cdef int seen_through(int view, bint mirrored, int square) noexcept:
    cdef int seen = seen_by(view, square)
    return 9 * (8 - file_of(seen)) + rank_of(seen) if mirrored else seen


cdef void fill_numbering(int architecture, int view, bint mirrored) noexcept:
    cdef Numbering* numbering = &numberings[architecture][view][mirrored]
    cdef int piece, square, seen, side, kind, slot
    for piece in range(PIECES):
        kind = kind_of(piece)
        slot = PLAIN_INPUTS + SQUARES * (DRAGON * (side_of(piece) != view) + kind - 1)
        numbering.round_king[piece] = slot if PAWN <= kind <= DRAGON else KODACHI_INPUTS
        for square in range(SQUARES):
            seen = seen_through(view, mirrored, square)
            numbering.on_board[piece][square] = board_input(architecture, side_of(piece) != view, kind, seen)
    for side in range(2):
        slot = KODACHI_PER_SIDE * (side != view) + SQUARES * DRAGON
        for kind in range(PAWN, GOLD + 1):
            numbering.in_hand[side][kind] = slot if architecture == KODACHI else THEIR_HAND[side != view][kind]
            slot += MOST_IN_HAND[kind]


cdef void fill_lens(int architecture, int view, int king) noexcept:
    cdef int seen = HOME if king == NO_SQUARE else seen_by(view, king)
    cdef bint mirrored = architecture == KODACHI and file_of(seen) > 4
    cdef Lens* lens = &lenses[architecture][view][king]
    lens.numbering = &numberings[architecture][view][mirrored]
    lens.number = 0 if architecture == K_P else seen
    lens.offset = HALF_KP_PIECE_NUMBERS * seen if architecture == HALF_KP else 0
    cdef int square, files, ranks, centre = HOME if king == NO_SQUARE else seen_through(view, mirrored, king)
    for square in range(SQUARES):
        seen = seen_through(view, mirrored, square)
        files, ranks = file_of(seen) - file_of(centre) + 4, rank_of(seen) - rank_of(centre) + 4
        lens.bearing[square] = 9 * files + ranks if 0 <= files < 9 and 0 <= ranks < 9 else KODACHI_INPUTS


cdef void fill_tables() noexcept:
    cdef int architecture, view, king
    for architecture in range(ARCHITECTURES):
        for view in range(2):
            fill_numbering(architecture, view, False)
            fill_numbering(architecture, view, True)
            for king in range(SQUARES + 1):
                fill_lens(architecture, view, king)


fill_tables()
