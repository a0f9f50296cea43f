"""Reading a tree. The walker is inside it, or else no thread is walking it."""

from cython_ext.pieces cimport move_t
from cython_ext.score cimport DRAW, NO_SCORE
from searchers.tree._game cimport score_of_win_rate
from searchers.tree._leaf_deepening cimport searched
from searchers.tree._nodes cimport Edge, Node, Tree, edges_of
from searchers.tree._parts cimport DEEPENING
from searchers.tree._walker cimport Walker

from collections import namedtuple

EdgeStats = namedtuple("EdgeStats", ["visits", "value", "proof"], module=__name__)

cdef enum:
    MAX_PV_LENGTH = 64


cdef double rank(long long visits, double value, int proof, bint by_value) noexcept:
    if proof != NO_SCORE and proof != DRAW:
        return proof + (1e12 if proof > DRAW else -1e12)
    if not visits:
        return -1
    return value + visits * 1e-15 if by_value else visits + value


def preference(stats, bint by_value):
    """Higher for a better move: quick wins, then by value or by visits, then untried moves, then slow losses."""
    return rank(stats.visits, stats.value, NO_SCORE if stats.proof is None else stats.proof, by_value)


def score_of(stats):
    return round(score_of_win_rate(stats.value)) if stats.proof is None else stats.proof


cdef stats_of(const Edge* edge):
    return EdgeStats(edge.visits, edge.value, None if edge.proof == NO_SCORE else edge.proof)


def root_stats(Tree tree not None):
    return [stats_of(&edges_of(tree.root)[i]) for i in range(tree.root.count)]


def root_moves(Walker walker not None):
    """In the order of `root_stats`. The walk has finished."""
    return [walker.game.describe(edges_of(walker.tree.root)[i].move) for i in range(walker.tree.root.count)]


cdef const Edge* best_edge(const Node* node, bint by_value) noexcept:
    cdef const Edge* best = NULL
    cdef const Edge* edge
    cdef double height, highest = -2e12
    cdef int i
    for i in range(node.count):
        edge = &edges_of(node)[i]
        height = rank(edge.visits, edge.value, edge.proof, by_value)
        if edge.visits and height > highest:
            best, highest = edge, height
    return best


def main_line(Walker walker not None, unsigned int index, bint by_value):
    """The best line after a root move, for a game whose moves can be named without playing them."""
    cdef const Node* node = walker.tree.root
    cdef const Edge* edge = &edges_of(node)[index] if index < node.count else NULL
    cdef move_t[MAX_PV_LENGTH] moves
    cdef int most, count = 0
    seen = {node.key}
    while edge and count < MAX_PV_LENGTH:
        moves[count] = edge.move
        count += 1
        node = walker.tree.peek(node, edge)
        if not node and walker.parts.exploration == DEEPENING and edge.proof == NO_SCORE:
            most = min(searched(edge).depth, MAX_PV_LENGTH - count)
            count += walker.game.stored_line(moves, count, &moves[count], most)
        if not node or node.key in seen:
            break
        seen.add(node.key)
        edge = best_edge(node, by_value)
    return [walker.game.describe(move) for move in moves[:count]]


def children(Walker walker not None, tuple indexes not None):
    """The index, move and statistics of each tried move, after the edges with these indexes. The walk has finished."""
    cdef const Node* node = walker.tree.root
    cdef unsigned int index, played = 0
    try:
        for index in indexes:
            if not node or index >= node.count:
                return []
            walker.game.play(edges_of(node)[index].move)
            played += 1
            node = walker.tree.peek(node, &edges_of(node)[index])
        return [
            (index, walker.game.describe(edges_of(node)[index].move), stats_of(&edges_of(node)[index]))
            for index in range(node.count if node else 0)
            if edges_of(node)[index].visits
        ]
    finally:
        for _ in range(played):
            walker.game.undo()
