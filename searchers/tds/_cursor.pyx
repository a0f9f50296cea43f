"""Where a rank's game stands, and shogi's board as a game to stand in."""

cimport cython
from libc.stdint cimport uint64_t

from cython_ext.board cimport key_of, make, unmake
from cython_ext.position cimport wrap_move
from searchers.thread cimport count_node


@cython.final
cdef class Cursor:
    """The game is at the root, and belongs to the cursor from now on. Simulated ranks may share one."""

    def __cinit__(self, Game game not None):
        self.game, self.replay_meter.budget = game, &self.replay_budget


cdef class BoardGame(Game):
    """Its `board` is another's to keep."""

    cdef void play(self, move_t move) noexcept nogil:
        make(self.board, move)
        count_node(self.meter)

    cdef void undo(self) noexcept nogil:
        unmake(self.board)

    cdef uint64_t key(self) noexcept nogil:
        return key_of(self.board.now)

    cdef object describe(self, move_t move):
        return wrap_move(move)
