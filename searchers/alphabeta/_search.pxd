from searchers.alphabeta._node cimport Node
from searchers.alphabeta._worker cimport Worker


# The score of the worker's board, or a bound on it when it lies outside the window. At a `cut_node` we expect
# some move to reach beta. Once the search is stopped, the result means nothing.
cdef int search(Worker* worker, int alpha, int beta, int depth, int ply, bint cut_node) noexcept nogil

# All that comes before a null-window node's moves, which may give its score; and all that comes after them.
cdef int begin_node(Node* node, Worker* worker, int beta, int depth, int ply, bint cut_node) noexcept nogil
cdef int end_node(Node* node) noexcept nogil
