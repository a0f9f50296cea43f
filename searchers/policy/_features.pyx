"""Fills the tables of _features.pxd."""

from libc.stdlib cimport abs
from libc.string cimport memset

from cython_ext.pieces cimport file_of, rank_of, seen_by


cdef void fill_relative_squares() noexcept:
    cdef int side, anchor, square, aside, ahead
    memset(relative_squares, RELATIVE_SQUARES - 1, sizeof(relative_squares))
    for side in range(2):
        for anchor in range(SQUARES):
            for square in range(SQUARES):
                aside, ahead = abs(file_of(square) - file_of(anchor)), rank_of(anchor) - rank_of(square)
                relative_squares[side][anchor][square] = 17 * aside + 8 + (-ahead if side else ahead)


cdef void fill_targets() noexcept:
    cdef int side, square, rank
    for side in range(2):
        for square in range(SQUARES):
            rank = rank_of(seen_by(side, square))
            targets[side][square] = Target(rank, square + (2 * side - 1) * (rank > 0))


fill_relative_squares()
fill_targets()
