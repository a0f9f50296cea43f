"""A policy's weights."""

cimport cython
from libc.string cimport memcpy

WEIGHT_COUNT = WEIGHTS


@cython.final
cdef class Policy:
    """`weights` has a signed byte for each. They never change, so the threads of a search can share them."""

    def __cinit__(self, bytes weights not None):
        if len(weights) != WEIGHTS:
            raise ValueError(f"a policy has {WEIGHTS} weights, not {len(weights)}")
        memcpy(self.weights, <const char*>weights, WEIGHTS)
