# Which input of a network each piece switches on.
#
# Each side has its own view of the board, turned so that it plays upward. Where its king stands picks a Lens.
# While the lens stays the same, a move changes only a few inputs.
#
# In our own network a piece near the view's king has a second input, for where it stands as seen from that king.
# So what is learned of one castle, or one attack, holds wherever the king may be.

from libc.stdint cimport int16_t

from cython_ext.pieces cimport PIECES, SQUARES

cdef enum:
    KODACHI = 0
    HALF_KP = 1
    K_P = 2
    ARCHITECTURES = 3

cdef enum:
    PLAIN_INPUTS = 2344
    KODACHI_INPUTS = PLAIN_INPUTS + 28 * 81  # and each kind of either side, on 9 by 9 squares round the king
    NO_INPUT = -1

cdef struct Numbering:
    int16_t on_board[PIECES][SQUARES]  # NO_INPUT for EMPTY, and for kings where they have none
    int16_t in_hand[2][8]  # [side][kind]: holding n pieces switches on the n inputs from here
    int16_t round_king[PIECES]  # the first of a piece's second inputs; KODACHI_INPUTS for EMPTY

cdef struct Lens:
    const Numbering* numbering
    int offset  # added to every input
    int number  # equal numbers are equal lenses
    int16_t bearing[SQUARES]  # which of the 81 squares round the king this is; KODACHI_INPUTS if none

cdef Lens lenses[ARCHITECTURES][2][SQUARES + 1]  # [architecture][view][square of the view's king]


cdef inline int near_input(const Lens* lens, int piece, int square) noexcept nogil:
    """A piece's second input. KODACHI_INPUTS stands for none."""
    return min(lens.numbering.round_king[piece] + lens.bearing[square], <int>KODACHI_INPUTS)
