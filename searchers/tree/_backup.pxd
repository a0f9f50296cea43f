# Backup (backpropagation): what a node and an edge learn from the searches that passed through them.
#
# Threads take no lock here. Counts are exact; two threads that update one mean together may lose a sample of it.

from cython_ext.intrinsics cimport atomic_add_32
from cython_ext.score cimport NO_SCORE, one_ply_earlier
from searchers.tree._nodes cimport Edge, Node, edges_of
from searchers.tree._parts cimport Parts
from searchers.tree._solver cimport combine_proofs, win_rate_of_proof

cdef enum:
    MAX_VISITS = 2000000000


cdef inline void set_proof(Edge* edge, int proof) noexcept nogil:
    edge.value = win_rate_of_proof(proof)
    edge.proof = proof


cdef inline int proof_of(const Node* node) noexcept nogil:
    return combine_proofs(&edges_of(node).proof, sizeof(Edge), node.count, True)


cdef inline float best_value(const Node* node) noexcept nogil:
    """Of the moves tried. Until one has been found that does not lose, the mean is the better estimate."""
    cdef int i
    cdef float best = 0
    for i in range(node.count):
        if edges_of(node)[i].visits:
            best = max(best, edges_of(node)[i].value)
    return best or node.mean


cdef inline void update_value(const Parts* parts, Edge* edge, const Node* child) noexcept nogil:
    """The mean, the minimax value, or a blend: implicit minimax backups (Lanctot et al., 2014). `child` may be NULL."""
    if child and child.proof != NO_SCORE:
        edge.proof = <int>one_ply_earlier(child.proof)
    if edge.proof != NO_SCORE:
        edge.value = win_rate_of_proof(edge.proof)
    elif child and parts.minimax_share > 0:
        edge.value = (1 - parts.minimax_share) * edge.mean + parts.minimax_share * (1 - best_value(child))
    else:
        edge.value = edge.mean


cdef inline void back_up(
    const Parts* parts, Node* node, Edge* edge, const Node* child, int count, float wins
) noexcept nogil:
    """`count` searches went down `edge`, and won `wins` for the side that plays it."""
    if node.visits < MAX_VISITS and edge.visits < MAX_VISITS:
        edge.mean += (wins - count * edge.mean) / atomic_add_32(&edge.visits, count)
        node.mean += (wins - count * node.mean) / atomic_add_32(&node.visits, count)
    update_value(parts, edge, child)
    if edge.proof != NO_SCORE:
        node.proof = proof_of(node)
