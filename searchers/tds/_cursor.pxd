# A job carries the moves from the root, and not a position, so every rank sees the repetitions on its path.

cimport cython

from cython_ext.pieces cimport move_t
from searchers.thread cimport Budget, Meter
from searchers.tree cimport MAX_TREE_DEPTH, Game


@cython.final
cdef class Cursor:
    cdef Game game
    cdef int depth
    cdef Meter replay_meter
    cdef Budget replay_budget
    cdef move_t[MAX_TREE_DEPTH + 1] line


cdef class BoardGame(Game):
    pass


cdef inline void replay_path(Cursor cursor, const move_t* path, size_t stride, int depth) noexcept nogil:
    """Bring the game to the end of a path. These moves have been counted once, so they go to another meter."""
    cdef Meter* meter = cursor.game.meter
    cdef const char* moves = <const char*>path
    cdef int shared = 0
    while shared < min(cursor.depth, depth) and cursor.line[shared] == (<move_t*>(moves + shared * stride))[0]:
        shared += 1
    for _ in range(cursor.depth - shared):
        cursor.game.undo()
    cursor.game.meter = &cursor.replay_meter
    for shared in range(shared, depth):
        cursor.line[shared] = (<move_t*>(moves + shared * stride))[0]
        cursor.game.play(cursor.line[shared])
    cursor.game.meter, cursor.depth = meter, depth
