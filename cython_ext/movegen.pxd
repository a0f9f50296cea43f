# Every generator gives legal moves only. It writes them to a list of MAX_MOVES and returns their number.
#
# A promoted pawn, bishop or rook can do all that it could before, and so can a lance on the second rank. Staying
# unpromoted then matters only to avoid a pawn-drop mate (uchifuzume), so such moves appear only when `thorough`
# is set.

from libc.stdint cimport uint64_t

from cython_ext.board cimport Board
from cython_ext.pieces cimport move_t


cdef int legal_moves(const Board* board, move_t* moves, bint thorough) noexcept nogil

# Out of check, the legal moves are the captures and the quiet moves. In check, they are the evasions.
cdef int captures(const Board* board, move_t* moves, bint thorough) noexcept nogil
cdef int quiets(const Board* board, move_t* moves, bint thorough) noexcept nogil
cdef int evasions(const Board* board, move_t* moves, bint thorough) noexcept nogil

# The legal moves that give check, whether or not the side to move is in check itself.
cdef int checks(const Board* board, move_t* moves, bint thorough) noexcept nogil

# For any 16 bits, so that a torn TT entry is harmless.
cdef bint is_legal(const Board* board, move_t move) noexcept nogil

cdef uint64_t perft(Board* board, int depth) noexcept nogil
