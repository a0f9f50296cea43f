from libc.stdint cimport int64_t

from searchers.dfpn._node cimport Node, Path
from searchers.thread cimport Meter


# Searches the path's position for a win within `plies` and `threats`. The attacker moves at even plies. It ends when
# that is solved, when the meter says stop, or when it has counted `last_node`. The result is in the node returned.
cdef const Node* search(Path* path, Meter* meter, int plies, int threats, int64_t last_node) noexcept nogil
