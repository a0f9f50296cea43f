"""Fills the table of _features.pxd."""

from libc.stdlib cimport abs
from libc.string cimport memset

from cython_ext.pieces cimport file_of, rank_of


cdef void fill_relative_squares() noexcept:
    cdef int side, anchor, square, aside, ahead
    memset(relative_squares, RELATIVE_SQUARES - 1, sizeof(relative_squares))
    for side in range(2):
        for anchor in range(SQUARES):
            for square in range(SQUARES):
                aside, ahead = abs(file_of(square) - file_of(anchor)), rank_of(anchor) - rank_of(square)
                relative_squares[side][anchor][square] = 17 * aside + 8 + (-ahead if side else ahead)


fill_relative_squares()
