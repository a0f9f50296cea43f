from libc.stdint cimport int64_t

from searchers.dfpn._node cimport Node, Path
from searchers.thread cimport Meter


# Searches the path's position, with the attacker to move, for a mate within `plies`. It ends when that is solved,
# when the meter says stop, or when the meter has counted `last_node`. The result is in the node that it returns.
cdef const Node* search(Path* path, Meter* meter, int plies, int64_t last_node) noexcept nogil
