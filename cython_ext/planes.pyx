"""Writes dlshogi's input planes and move labels into a caller's arrays."""

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_IsContiguous, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset, strchr

from cython_ext.bitboard cimport Bitboard, attacks, pop_first
from cython_ext.board cimport in_check
from cython_ext.pieces cimport PASS, hand_count, kind_of
from cython_ext.position cimport Move, Position

cdef enum:
    KINDS_ON_BOARD = 14
    MOST_ATTACKERS = 3
    PLANES_OF_A_SIDE = 2 * KINDS_ON_BOARD + MOST_ATTACKERS

cdef int[7] HAND_KINDS = [1, 2, 3, 4, 7, 5, 6]
cdef int[8] MOST_IN_HAND = [0, 8, 4, 4, 4, 2, 2, 4]


cdef inline void fill_side(const Board* board, int side, float* planes) noexcept nogil:
    """Where each kind stands, where each kind attacks, and what is attacked at least once, twice and three times."""
    cdef Bitboard pieces = board.side[side], targets
    cdef uint8_t[SQUARES] attackers
    cdef int square, target, piece
    cdef float* plane
    memset(attackers, 0, sizeof(attackers))
    memset(planes, 0, PLANES_OF_A_SIDE * SQUARES * sizeof(float))
    while pieces:
        square = pop_first(&pieces)
        piece = board.piece_on[square]
        plane = planes + (kind_of(piece) - 1) * SQUARES
        plane[seen_by(board.turn, square)] = 1
        targets = attacks(piece, square, board.occupied)
        while targets:
            target = seen_by(board.turn, pop_first(&targets))
            plane[KINDS_ON_BOARD * SQUARES + target] = 1
            planes[(2 * KINDS_ON_BOARD + min(attackers[target], MOST_ATTACKERS - 1)) * SQUARES + target] = 1
            attackers[target] += 1


cdef inline void fill_ones(float* planes, int number) noexcept nogil:
    cdef int i
    for i in range(number * SQUARES):
        planes[i] = 1


cdef void fill_planes(const Board* board, float* features1, float* features2) noexcept nogil:
    cdef int other, kind
    for other in range(2):
        fill_side(board, board.turn ^ other, features1 + other * PLANES_OF_A_SIDE * SQUARES)
    memset(features2, 0, HAND_PLANES * SQUARES * sizeof(float))
    for other in range(2):
        for kind in HAND_KINDS:
            fill_ones(features2, min(hand_count(board.hands[board.turn ^ other], kind), MOST_IN_HAND[kind]))
            features2 += MOST_IN_HAND[kind] * SQUARES
    fill_ones(features2, in_check(board))


cdef class _Output:
    """A caller's array, held for writing. A typed memoryview costs more to make than the planes do."""

    cdef Py_buffer view

    def __dealloc__(self):
        PyBuffer_Release(&self.view)

    cdef tuple shape(self):
        return tuple([self.view.shape[axis] for axis in range(self.view.ndim)])


cdef _Output output(array, str name, const char* formats, str type_names):
    cdef _Output held = _Output.__new__(_Output)
    PyObject_GetBuffer(array, &held.view, PyBUF_RECORDS_RO)
    if not strchr(formats, held.view.format[0]) or held.view.format[1]:
        raise TypeError(f"{name} must hold {type_names}, not {getattr(array, 'dtype', held.view.format.decode())}")
    if held.view.readonly or not PyBuffer_IsContiguous(&held.view, b"C"):
        raise ValueError(f"{name} must be writable and contiguous")
    return held


cdef bint has_planes(_Output array, int planes, bint is_batch, Py_ssize_t rows) noexcept:
    cdef const Py_ssize_t* shape = array.view.shape
    if array.view.ndim != 3 + is_batch or is_batch and shape[0] < rows:
        return False
    return shape[is_batch] == planes and shape[is_batch + 1] == shape[is_batch + 2] == 9


def write_planes(positions, features1, features2):
    """Fill float32 arrays of (62, 9, 9) and (57, 9, 9) for a Position, or their first rows for a list of them."""
    cdef bint is_batch = not isinstance(positions, Position)
    cdef tuple batch = tuple(positions) if is_batch else (positions,)
    cdef _Output first = output(features1, "features1", "f", "float32")
    cdef _Output second = output(features2, "features2", "f", "float32")
    cdef Py_ssize_t row, rows = len(batch)
    if not (has_planes(first, BOARD_PLANES, is_batch, rows) and has_planes(second, HAND_PLANES, is_batch, rows)):
        size = f"{rows}, " if is_batch else ""
        raise ValueError(
            f"the planes need arrays of ({size}62, 9, 9) and ({size}57, 9, 9), not {first.shape()} and {second.shape()}"
        )
    for row in range(rows):
        if not isinstance(batch[row], Position):
            raise TypeError(f"planes are made of a Position, not {type(batch[row]).__name__}")
        fill_planes(
            &(<Position>batch[row]).board,
            <float*>first.view.buf + row * BOARD_PLANES * SQUARES,
            <float*>second.view.buf + row * HAND_PLANES * SQUARES,
        )


cpdef int move_label(move, int turn) except -1:
    """Where a move of the side `turn` stands among the 2,187 outputs of a policy."""
    cdef move_t code = (<Move>(move if isinstance(move, Move) else Move(move))).code
    if code == PASS:
        raise ValueError("a pass has no label")
    return label_of(code, turn != 0)


def write_labels(moves, int turn, labels):
    """Put the labels of `moves` at the start of an array of int32 or int64, and return their number."""
    cdef tuple listed = tuple(moves)
    cdef _Output held = output(labels, "labels", "ilq", "int32 or int64")
    cdef Py_ssize_t i
    if held.view.ndim != 1 or held.view.shape[0] < len(listed):
        raise ValueError(f"the labels need an array of ({len(listed)},), not {held.shape()}")
    for i in range(len(listed)):
        if held.view.itemsize == 4:
            (<int32_t*>held.view.buf)[i] = move_label(listed[i], turn)
        else:
            (<int64_t*>held.view.buf)[i] = move_label(listed[i], turn)
    return len(listed)
