# Aliases for plug-ins: the older names of what features.pxd declares.

from cython_ext.nnue.features cimport (  # no-cython-lint
    ABSOLUTE_FEATURES as PLAIN_INPUTS, ARCHITECTURES, HALF_KP, K_P, KODACHI, KODACHI_FEATURES as KODACHI_INPUTS,
    NO_FEATURE as NO_INPUT, FeatureIndex as Numbering, KingBucket as Lens, king_buckets as lenses,
    king_relative_feature,
)


cdef inline int near_input(const Lens* lens, int piece, int square) noexcept nogil:
    return king_relative_feature(lens, piece, square)
