# One scored position as other engines store it: YaneuraOu's PackedSfenValue (PSV), and Apery's
# HuffmanCodedPosAndEval (hcpe). docs/formats.md describes both.

from libc.stdint cimport int8_t, int16_t, uint8_t, uint16_t
from libc.string cimport memcpy, memset

from cython_ext.board cimport Board
from cython_ext.movegen cimport is_legal
from cython_ext.packing cimport PACKED_BYTES, pack_board, unpack_board
from cython_ext.pieces cimport NO_MOVE, PROMOTION, is_drop, move_t

cdef enum:
    PSV_BYTES = 40
    HCPE_BYTES = 38

cdef struct Label:  # for the side to move
    move_t move  # NO_MOVE where the file has no legal one
    int16_t score
    int result


cdef inline int record_bytes(bint is_hcpe) noexcept nogil:
    return HCPE_BYTES if is_hcpe else PSV_BYTES


cdef inline bint write_record(const Board* board, Label label, bint is_hcpe, uint8_t* record) noexcept nogil:
    """False for a position that cannot be packed."""
    cdef uint16_t move = label.move, move_number = min(board.move_number, 65535)
    cdef int for_black = -label.result if board.turn else label.result
    memset(record, 0, record_bytes(is_hcpe))
    if is_hcpe:
        record[36] = 2 if for_black < 0 else for_black
    else:
        # A drop has its kind for an origin, and the flag that we give a promotion. A promotion has the next.
        move = move - (80 << 7) + PROMOTION if is_drop(move) else move + (move & PROMOTION)
        memcpy(record + 36, &move_number, 2)
        record[38] = label.result
    memcpy(record + PACKED_BYTES, &label.score, 2)
    memcpy(record + PACKED_BYTES + 2, &move, 2)
    return pack_board(board, record, is_hcpe)


cdef inline bint read_record(Board* board, Label* label, bint is_hcpe, const uint8_t* record) noexcept nogil:
    """False for bytes that are no record."""
    cdef int result = <int8_t>record[36 if is_hcpe else 38]
    cdef uint16_t move
    if not -1 <= result - is_hcpe <= 1 or not unpack_board(board, record, is_hcpe):
        return False
    memcpy(&label.score, record + PACKED_BYTES, 2)
    memcpy(&move, record + PACKED_BYTES + 2, 2)
    if is_hcpe:
        label.result = 0 if not result else 1 if result == 1 + board.turn else -1
    else:
        label.result = result
        move = move + (80 << 7) - PROMOTION if move & PROMOTION else move - (move >> 1 & PROMOTION)
    label.move = move if is_legal(board, move) else NO_MOVE
    return True
