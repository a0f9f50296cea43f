# NNUE's input features: which of them each piece makes active.
#
# Each side has its own perspective, with the board turned so that it plays upward. The square of its king picks a
# king bucket. While the bucket stays the same, a move changes only a few features.
#
# In Kodachi's architecture a piece near that king has a second, king-relative feature, for where it stands as seen
# from the king. So what is learned of one castle, or one attack, holds wherever the king may be.

from libc.stdint cimport int16_t

from cython_ext.pieces cimport PIECES, SQUARES

cdef enum:  # the feature sets
    KODACHI = 0
    HALF_KP = 1
    K_P = 2
    HALF_KP_VM = 3
    HALF_KA1 = 4
    HALF_KA2 = 5
    HALF_KA_HM1 = 6
    HALF_KA_HM2 = 7
    ARCHITECTURES = 8

cdef enum:
    BONA_PIECES = 1548  # YaneuraOu's numbers for a piece other than a king, on a square or in hand
    HOME = 44  # 5i: a side without a king is seen as if it stood here
    ABSOLUTE_FEATURES = 2344  # Kodachi's first ones: a piece on a square, or in hand
    KODACHI_FEATURES = ABSOLUTE_FEATURES + 28 * 81  # and each kind of either side, on 9 by 9 squares round the king
    NO_FEATURE = -1

cdef struct FeatureIndex:
    int16_t on_board[PIECES][SQUARES]  # NO_FEATURE for EMPTY, and for kings where they have none
    int16_t in_hand[2][8]  # [side][kind]: holding n pieces makes the n features from here active
    int16_t round_king[PIECES]  # the first of a piece's king-relative features; KODACHI_FEATURES for EMPTY

cdef struct KingBucket:
    const FeatureIndex* numbering
    int offset  # added to every feature
    int number  # equal numbers are equal buckets
    int16_t bearing[SQUARES]  # the relative square, of the 81 round the king; KODACHI_FEATURES if it is farther

cdef KingBucket king_buckets[ARCHITECTURES][2][SQUARES + 1]  # [architecture][perspective][square of its king]


cdef inline int king_relative_feature(const KingBucket* bucket, int piece, int square) noexcept nogil:
    """KODACHI_FEATURES stands for none."""
    return min(bucket.numbering.round_king[piece] + bucket.bearing[square], <int>KODACHI_FEATURES)
