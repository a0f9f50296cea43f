"""Turns a game into PSV or hcpe records, and tells whether bytes are such records."""

from cython_ext.board cimport make, reserve
from cython_ext.position cimport Position
from cython_ext.score cimport NO_SCORE


def record_size(bint is_hcpe):
    return record_bytes(is_hcpe)


def pack_game(Position start not None, bytes plies not None, int result, bint is_hcpe):
    """A record for each ply that has a score. `result` is for Black."""
    cdef Position position = start.copy()
    cdef Board* board = &position.board
    cdef int at, end = 0, count = len(plies) // 4
    cdef bytearray records = bytearray(count * record_bytes(is_hcpe))
    cdef Label label
    if not reserve(board, count):
        raise ValueError("a game is too long")
    for at in range(count):
        memcpy(&label.move, <const char*>plies + 4 * at, 2)
        memcpy(&label.score, <const char*>plies + 4 * at + 2, 2)
        label.result = -result if board.turn else result
        if not is_legal(board, label.move):
            raise ValueError("a game holds an illegal move")
        if label.score != NO_SCORE:
            if not write_record(board, label, is_hcpe, <uint8_t*>records + end):
                raise ValueError("a game lacks a king")
            end += record_bytes(is_hcpe)
        make(board, label.move)
    return bytes(records[:end])


def count_records(bytes data not None, bint is_hcpe):
    """How many can be read."""
    cdef Position position = Position.__new__(Position)
    cdef int at, count = 0
    cdef Label label
    for at in range(len(data) // record_bytes(is_hcpe)):
        count += read_record(&position.board, &label, is_hcpe, <const uint8_t*>data + at * record_bytes(is_hcpe))
    return count
