"""What IDA* solves."""

cimport cython
from libc.stdint cimport uint64_t

from cython_ext.board cimport begin, plies_played, reserve
from cython_ext.intrinsics cimport atomic_store, next_random
from cython_ext.movegen cimport checks, evasions
from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.position cimport Position
from cython_ext.score cimport is_mated
from searchers.tds._cursor cimport BoardGame
from searchers.thread cimport count_node
from searchers.tree cimport MAX_TREE_DEPTH, Game


@cython.final
cdef class Helpmate(BoardGame):
    """Both sides work toward the defender's mate. The side to move attacks, and always checks."""

    cdef Position position

    def __cinit__(self, Position position not None):
        self.position = position.copy()
        self.board = &self.position.board
        begin(self.board)
        if not reserve(self.board, MAX_TREE_DEPTH + 2):
            raise MemoryError

    cdef int moves(self, move_t* moves) noexcept nogil:
        return evasions(self.board, moves, True) if plies_played(self.board) % 2 else checks(self.board, moves, True)

    cdef float value(self) noexcept nogil:
        return 1 if not plies_played(self.board) % 2 else 0 if is_mated(self.board) else 2


@cython.final
cdef class PythonPuzzle(Game):
    """After an exception it stops the search, and has no moves."""

    cdef object puzzle
    cdef list states
    cdef object failure

    def __cinit__(self, puzzle):
        self.puzzle, self.states = puzzle, [puzzle.start]

    def raise_if_failed(self):
        if self.failure is not None:
            raise self.failure

    cdef void fail(self, error) noexcept:
        self.failure = self.failure or error
        atomic_store(&self.own_budget.stop, 1)

    cdef int moves(self, move_t* moves) noexcept nogil:
        cdef int count = 0
        with gil:
            try:
                for move in () if self.failure else self.puzzle.moves(self.states[-1]):
                    if count == MAX_MOVES:
                        raise ValueError(f"a state has more than {MAX_MOVES} moves")
                    moves[count] = move + 1
                    count += 1
            except BaseException as error:
                self.fail(error)
        return count

    cdef void play(self, move_t move) noexcept nogil:
        count_node(self.meter)
        with gil:
            try:
                self.states.append(self.puzzle.after(self.states[-1], move - 1))
            except BaseException as error:
                self.states.append(self.states[-1])
                self.fail(error)

    cdef void undo(self) noexcept nogil:
        with gil:
            del self.states[-1]

    cdef uint64_t key(self) noexcept nogil:
        cdef uint64_t seed = 0
        with gil:
            try:
                seed = <uint64_t>hash(self.states[-1])
            except BaseException as error:
                self.fail(error)
        return next_random(&seed)

    cdef float value(self) noexcept nogil:
        with gil:
            try:
                return max(0, self.puzzle.estimate(self.states[-1]))
            except BaseException as error:
                self.fail(error)
                return 1

    cdef object describe(self, move_t move):
        return move - 1
