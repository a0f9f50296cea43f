"""The bases of hooks written in Cython. A method that is not overridden gives NaN, which is reported as a fault."""

from libc.math cimport NAN


class HookError(Exception):
    """A hook has raised, or returned what the tree cannot use. The message names the hook."""


cdef class SelectionHook:
    cdef void score(self, const Node* node, int ply, float progress, double* scores) noexcept nogil:
        cdef int i
        for i in range(node.count):
            scores[i] = NAN


cdef class PriorHook:
    cdef void weigh(self, Game game, const move_t* moves, int count, float* weights) noexcept nogil:
        weights[0] = NAN


cdef class LeafHook:
    cdef float value(self, Game game) noexcept nogil:
        return NAN


cdef class BackupHook:
    cdef float value(self, const Edge* edge, float result, const Node* child) noexcept nogil:
        return NAN
