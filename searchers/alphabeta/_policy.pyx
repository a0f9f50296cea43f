"""Fills the tables of _policy.pxd. docs/formats.md describes the file of weights."""

from libc.stdlib cimport abs
from libc.string cimport memcpy, memset

from cython_ext.pieces cimport file_of, rank_of

import struct
import warnings
import zlib
from pathlib import Path

SHIPPED = Path(__file__).with_name("kodachi.kpolicy")

_HEADER = b"KODACHIP" + struct.pack("<2I", 1, WEIGHTS)


def policy_bytes(bytes weights not None):
    """A whole file, round its weights."""
    return _HEADER + weights + struct.pack("<I", zlib.crc32(_HEADER + weights))


def load_policy(path):
    content = path.read_bytes()
    weights = content[len(_HEADER):-4]
    if len(weights) != WEIGHTS or content != policy_bytes(weights):
        raise ValueError(f"{path} is corrupt, or is not a policy for this version of Kodachi")
    memcpy(policy.weights, <const char*>weights, WEIGHTS)


cdef void fill_bearings() noexcept:
    cdef int side, origin, square, aside, ahead
    memset(policy.bearings, BEARINGS - 1, sizeof(policy.bearings))
    for side in range(2):
        for origin in range(SQUARES):
            for square in range(SQUARES):
                aside, ahead = abs(file_of(square) - file_of(origin)), rank_of(origin) - rank_of(square)
                policy.bearings[side][origin][square] = 17 * aside + 8 + (-ahead if side else ahead)


cdef load_shipped():
    """Returns what is wrong with it, if anything. With every weight at zero the search is weaker, but plays."""
    try:
        load_policy(SHIPPED)
    except (OSError, ValueError) as error:
        fault = f"{error}; the search is weaker until {SHIPPED.name} is restored"
        warnings.warn(fault, RuntimeWarning)
        return fault


fill_bearings()
FAULT = load_shipped()
