# A tree's job: one line of search, which goes down from home to home and climbs back.

from libc.stdint cimport int16_t, int64_t, uint8_t, uint16_t, uint64_t

from cython_ext.pieces cimport move_t
from searchers.tds._jobs cimport Job
from searchers.tree cimport MAX_TREE_DEPTH

cdef enum:
    SEARCH  # to the home of the position that the path leads to, and on down
    PLAY  # a leaf
    REPORT  # to the home of the path's last node, and on up
    PV_QUERY  # down the best moves, to find the principal variation
    PV_REPLY  # on its way back to the root with that
    RECALL  # from now on, send every job back to the root

cdef struct Tally:
    int64_t visits
    double wins

cdef struct Step:  # of the path: a node, the move taken from it, and for how long that choice holds
    uint64_t key
    float lead  # over the second move, in wins
    float threshold  # what a playout must win to keep that lead
    uint16_t lease  # playouts left
    uint16_t index  # of the edge
    move_t move

cdef struct Descent:
    Job job
    Tally results  # for the last move of the path
    float value  # likewise, with minimax backup
    float c  # the exploration constant, which only the root can anneal
    int player  # the rank that plays its leaves, where the homes do not
    int16_t proof  # for the last move: a score, or NO_SCORE
    uint8_t depth
    uint8_t resume  # the level at which a report turns into a search again
    uint8_t refusals  # of a leaf, by busy ranks
    Step[MAX_TREE_DEPTH] path


cdef inline void add(Tally* tally, Tally results) noexcept nogil:
    tally.visits += results.visits
    tally.wins += results.wins
