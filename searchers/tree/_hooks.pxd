# One thread's calls of the hooks of a Mix. After a fault the search is stopped, and what they return means nothing.

cimport cython
from libc.stdint cimport int64_t

from cython_ext.score cimport NO_SCORE
from searchers.thread cimport Meter
from searchers.tree._backup cimport back_up
from searchers.tree._game cimport Game
from searchers.tree._nodes cimport Edge, Node
from searchers.tree._parts cimport Parts
from searchers.tree.hooks cimport BackupHook, LeafHook, PriorHook, SelectionHook

cdef enum Role:  # in the order of ROLES in mix.py
    NO_HOOK = -1
    SELECTION_HOOK
    PRIOR_HOOK
    VALUE_HOOK
    BACKUP_HOOK
    NETWORK_HOOK
    ENCODE_HOOK
    LABEL_HOOK


@cython.final
cdef class Hooks:
    cdef bint has_selection
    cdef bint has_prior
    cdef bint has_backup
    cdef tuple functions  # by Role
    cdef tuple names
    # Those that are compiled.
    cdef SelectionHook selection
    cdef PriorHook prior
    cdef LeafHook leaf
    cdef BackupHook backup
    cdef Meter* meter
    cdef object failure
    cdef Role running
    cdef int64_t due  # when the running call should have returned
    # These outlast a search.
    cdef double microseconds_a_leaf
    cdef object planes

    cdef void attach(self, Game game) noexcept
    cdef Edge* select(self, Game game, const Node* node, float weight, int ply, float progress) noexcept nogil
    cdef void set_priors(self, Game game, Node* node) noexcept nogil
    cdef float leaf_value(self, Game game) noexcept nogil
    cdef float backed_up_value(self, const Edge* edge, float result, const Node* child) noexcept nogil

    # Calls in Python. `expected` is in microseconds.
    cdef object call(self, Role role, tuple arguments, double expected)
    cdef object call_on_game(self, Role role, Game game, tuple arguments)
    cdef object fault(self, Role role, str what)
    cdef void fail(self, error) noexcept


cdef inline void back_up_with_hooks(
    Hooks hooks, const Parts* parts, Node* node, Edge* edge, const Node* child, int count, float wins
) noexcept nogil:
    cdef float earlier = edge.value
    back_up(parts, node, edge, child, count, wins)
    if hooks.has_backup and edge.proof == NO_SCORE:
        edge.value = earlier if edge.visits > count else edge.mean
        edge.value = hooks.backed_up_value(edge, wins / count, child)
