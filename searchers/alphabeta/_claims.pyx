"""The memory of _claims.pxd."""

cimport cython


@cython.final
cdef class Claims:
    """One for all the threads of a search."""
