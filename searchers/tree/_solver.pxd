# MCTS-Solver (Winands, Björnsson and Saito, 2008): proven wins and losses are backed up exactly, beside the
# statistics. The tree and TDS share these rules.

from libc.stdint cimport int16_t

from cython_ext.score cimport DRAW, MATE, NO_SCORE


cdef inline float win_rate_of_proof(int proof) noexcept nogil:
    return 1 if proof > DRAW else 0 if proof < DRAW else 0.5


cdef inline int combine_proofs(const int16_t* first, size_t edge_size, int count, bint has_all_moves) noexcept nogil:
    """A node's proof, from the first of its edges' on. One winning move proves it; anything less needs all of them."""
    cdef int i, proof, best = -MATE
    cdef bint complete = has_all_moves
    for i in range(count):
        proof = (<const int16_t*>(<const char*>first + i * edge_size))[0]
        if proof == NO_SCORE:
            complete = False
        else:
            best = max(best, proof)
    return best if complete or best > DRAW else NO_SCORE
