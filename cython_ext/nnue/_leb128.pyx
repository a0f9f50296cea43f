"""Signed LEB128, in which an SFNN's feature transformer is stored: seven bits a byte, until one has no top bit."""

cimport cython
from libc.stdint cimport int8_t, int16_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy


@cython.boundscheck(False)
@cython.wraparound(False)
def count_values(const uint8_t[::1] data not None):
    cdef Py_ssize_t i
    cdef uint32_t count = 0
    with nogil:
        for i in range(data.shape[0]):
            count += data[i] < 128
    return count


@cython.boundscheck(False)
@cython.wraparound(False)
def decode_doubled(const uint8_t[::1] data not None, int16_t[::1] values not None):
    """Writes twice each whole value, as an SFNN uses them. Returns how many bytes it has read, and values written."""
    cdef Py_ssize_t i, at = 0, used = 0, count = 0, size = data.shape[0], room = values.shape[0]
    cdef uint64_t eight
    cdef uint32_t bits = 0
    cdef int shift = 0
    with nogil:
        while at < size and count < room and shift < 21:
            if not shift and at + 8 <= size and count + 8 <= room:
                # Nearly all values take one byte.
                memcpy(&eight, &data[at], 8)
                if not eight & 0x8080808080808080ULL:
                    for i in range(8):
                        values[count + i] = <int8_t>(data[at + i] << 1)
                    used = at = at + 8
                    count += 8
                    continue
            bits |= <uint32_t>(data[at] & 127) << shift
            shift += 7
            at += 1
            if data[at - 1] < 128:
                values[count] = <int16_t>(2 * (bits - (<uint32_t>(data[at - 1] >> 6) << shift)))
                count, used, bits, shift = count + 1, at, 0, 0
    if shift == 21:
        raise ValueError("it is corrupt: a weight has more than 16 bits")
    return used, count
