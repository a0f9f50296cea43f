"""Fills the tables of features.pxd."""

from cython_ext.pieces cimport DRAGON, GOLD, KINDS, KING, NO_SQUARE, PAWN, file_of, kind_of, rank_of, seen_by, side_of

cdef enum:
    KODACHI_PER_SIDE = ABSOLUTE_FEATURES // 2

cdef struct Traits:
    bint by_king  # each square of the perspective's king has features of its own
    bint mirrored  # the board is mirrored while that king is on files 6 to 9
    int king_planes  # 0 if kings are no features, 1 if the two share theirs, 2 if each has its own

cdef Traits[ARCHITECTURES] TRAITS
TRAITS[KODACHI] = Traits(by_king=False, mirrored=True, king_planes=2)
TRAITS[HALF_KP] = Traits(by_king=True, mirrored=False, king_planes=0)
TRAITS[K_P] = Traits(by_king=False, mirrored=False, king_planes=2)
TRAITS[HALF_KP_VM] = Traits(by_king=True, mirrored=True, king_planes=0)
TRAITS[HALF_KA1] = Traits(by_king=True, mirrored=False, king_planes=2)
TRAITS[HALF_KA2] = Traits(by_king=True, mirrored=False, king_planes=1)
TRAITS[HALF_KA_HM1] = Traits(by_king=True, mirrored=True, king_planes=2)
TRAITS[HALF_KA_HM2] = Traits(by_king=True, mirrored=True, king_planes=1)

cdef int[8] MAX_IN_HAND = [0, 18, 4, 4, 4, 2, 2, 4]

# YaneuraOu's first BonaPiece number of each kind. On the board the enemy's follow 81 later.
cdef int[KINDS] BONA_PIECE_ON_BOARD = [0, 90, 252, 414, 576, 900, 1224, 738, 1548, 738, 738, 738, 738, 1062, 1386, 0]
cdef int[2][8] BONA_PIECE_IN_HAND = [[0, 1, 39, 49, 59, 79, 85, 69], [0, 20, 44, 54, 64, 82, 88, 74]]

cdef FeatureIndex[ARCHITECTURES][2][2] indexes  # [architecture][perspective][mirrored]


cdef int board_feature(int architecture, bint is_enemy, int kind, int square) noexcept:
    if not PAWN <= kind <= DRAGON or (kind == KING and not TRAITS[architecture].king_planes):
        return NO_FEATURE
    if architecture == KODACHI:
        return KODACHI_PER_SIDE * is_enemy + SQUARES * (kind - 1) + square
    if kind == KING and TRAITS[architecture].king_planes == 1:
        return BONA_PIECES + square
    return BONA_PIECE_ON_BOARD[kind] + SQUARES * is_enemy + square


cdef int orient(int perspective, bint mirrored, int square) noexcept:
    cdef int seen = seen_by(perspective, square)
    return 9 * (8 - file_of(seen)) + rank_of(seen) if mirrored else seen


cdef void fill_index(int architecture, int perspective, bint mirrored) noexcept:
    cdef FeatureIndex* numbering = &indexes[architecture][perspective][mirrored]
    cdef int piece, square, seen, side, kind, slot
    cdef bint is_enemy
    for piece in range(PIECES):
        kind, is_enemy = kind_of(piece), side_of(piece) != perspective
        slot = ABSOLUTE_FEATURES + SQUARES * (DRAGON * is_enemy + kind - 1)
        numbering.round_king[piece] = slot if PAWN <= kind <= DRAGON else KODACHI_FEATURES
        for square in range(SQUARES):
            seen = orient(perspective, mirrored, square)
            numbering.on_board[piece][square] = board_feature(architecture, is_enemy, kind, seen)
    for side in range(2):
        is_enemy = side != perspective
        slot = KODACHI_PER_SIDE * is_enemy + SQUARES * DRAGON
        for kind in range(PAWN, GOLD + 1):
            numbering.in_hand[side][kind] = slot if architecture == KODACHI else BONA_PIECE_IN_HAND[is_enemy][kind]
            slot += MAX_IN_HAND[kind]


cdef void fill_king_bucket(int architecture, int perspective, int king) noexcept:
    cdef int seen = HOME if king == NO_SQUARE else seen_by(perspective, king)
    cdef bint mirrored = TRAITS[architecture].mirrored and file_of(seen) > 4
    cdef KingBucket* bucket = &king_buckets[architecture][perspective][king]
    bucket.numbering = &indexes[architecture][perspective][mirrored]
    bucket.number = 0 if architecture == K_P else seen
    cdef int square, files, ranks, centre = HOME if king == NO_SQUARE else orient(perspective, mirrored, king)
    bucket.offset = (BONA_PIECES + SQUARES * TRAITS[architecture].king_planes) * centre * TRAITS[architecture].by_king
    for square in range(SQUARES):
        seen = orient(perspective, mirrored, square)
        files, ranks = file_of(seen) - file_of(centre) + 4, rank_of(seen) - rank_of(centre) + 4
        bucket.bearing[square] = 9 * files + ranks if 0 <= files < 9 and 0 <= ranks < 9 else KODACHI_FEATURES


cdef void fill_tables() noexcept:
    cdef int architecture, perspective, king
    for architecture in range(ARCHITECTURES):
        for perspective in range(2):
            fill_index(architecture, perspective, False)
            fill_index(architecture, perspective, True)
            for king in range(SQUARES + 1):
                fill_king_bucket(architecture, perspective, king)


fill_tables()
