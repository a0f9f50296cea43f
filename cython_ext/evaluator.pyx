"""The Python interface of an evaluation."""

from cython_ext.position cimport Position
from cython_ext.score cimport MAX_EVAL


cdef class Evaluator:
    """One thread's view of an Evaluation."""

    cdef int raw_score(self, const Board* board) noexcept nogil:
        return 0

    cdef int score(self, const Board* board) noexcept nogil:
        return max(-MAX_EVAL, min(self.raw_score(board), MAX_EVAL))

    def evaluate(self, Position position not None):
        """The score for the side to move, with a pawn at 100."""
        return self.score(&position.board)

    def raw(self, Position position not None):
        """The score for the side to move, in the evaluation's own units."""
        return self.raw_score(&position.board)


cdef class Evaluation:
    """A way to score positions, shared by all threads. A new one is written in Cython."""

    cdef Evaluator checked_evaluator(self):
        cdef Evaluator evaluator = self.evaluator()
        if evaluator is None or type(evaluator).evaluate is not Evaluator.evaluate:
            raise TypeError("an evaluator is a Cython subclass of Evaluator")
        return evaluator

    def evaluator(self):
        """A new Evaluator, for one thread."""
        raise NotImplementedError
