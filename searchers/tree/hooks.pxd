# The tree's parts as Cython classes: subclass one, and give an instance to a Mix. All threads call the same instance.
#
# A Node has `visits`, `virtual_loss`, `mean` and `count`, and `edges_of(node)` is its `count` edges. An Edge has
# `move`, `value`, `mean`, `visits`, `virtual_loss`, and `prior` out of PRIOR_SCALE. Of a Game, a hook may use `board`,
# `value()`, `moves()`, `play()` and `undo()`. Other members may change.

from cython_ext.pieces cimport move_t
from searchers.tree._game cimport Game, win_rate_of  # no-cython-lint
from searchers.tree._nodes cimport PRIOR_SCALE, Edge, Node, edges_of  # no-cython-lint


cdef class SelectionHook:
    # A score for each edge. The highest is taken.
    cdef void score(self, const Node* node, int ply, float progress, double* scores) noexcept nogil


cdef class PriorHook:
    # A weight of 0 or more for each move.
    cdef void weigh(self, Game game, const move_t* moves, int count, float* weights) noexcept nogil


cdef class LeafHook:
    # The win rate of the side to move.
    cdef float value(self, Game game) noexcept nogil


cdef class BackupHook:
    # The edge's new value, once its `visits` and `mean` have counted `result`. `child` may be NULL.
    cdef float value(self, const Edge* edge, float result, const Node* child) noexcept nogil
