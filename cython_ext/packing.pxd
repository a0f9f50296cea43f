# A position in 32 bytes: YaneuraOu's packed SFEN, or Apery's Huffman coded position (HCP).

from libc.stdint cimport uint8_t

from cython_ext.board cimport Board

cdef enum:
    PACKED_BYTES = 32

# False for a position without both kings, which would take more.
cdef bint pack_board(const Board* board, uint8_t* packed, bint is_hcp) noexcept nogil

# For a board that `reserve` has seen; its rules and move number stay. False, with the board untouched, for bytes
# that are no position.
cdef bint unpack_board(Board* board, const uint8_t* packed, bint is_hcp) noexcept nogil
