"""The Python interface of an evaluation, and the guard through which a search calls a plug-in's."""

cimport cython
from cpython.float cimport PyFloat_AsDouble
from libc.math cimport isnan, lrint
from libc.stdint cimport int64_t

from cython_ext.board cimport copy_board
from cython_ext.intrinsics cimport atomic_load, atomic_store
from cython_ext.position cimport Position
from cython_ext.score cimport MAX_EVAL
from cython_ext.system cimport microseconds

import reprlib


class ScoreError(ValueError):
    """What an `evaluate` has returned is no score."""


cdef class Evaluator:
    """One thread's view of an Evaluation."""

    cdef int raw_score(self, const Board* board) noexcept nogil:
        return 0

    cdef int score(self, const Board* board) noexcept nogil:
        return max(-MAX_EVAL, min(self.raw_score(board), MAX_EVAL))

    def evaluate(self, Position position not None):
        """The score for the side to move, with a pawn at 100."""
        if type(self) is _PythonEvaluator:
            return (<_PythonEvaluator>self).call(&position.board)
        return self.score(&position.board)

    def raw(self, Position position not None):
        """The score for the side to move, in the evaluation's own units."""
        return self.evaluate(position) if type(self) is _PythonEvaluator else self.raw_score(&position.board)


cdef class Evaluation:
    """A way to score positions, shared by all threads.

    A new one overrides `evaluate`; or `evaluator`, to return a Cython subclass of Evaluator that runs without the GIL.
    A plug-in also has a `name`, which `EvalFile` then takes.
    """

    cdef Evaluator checked_evaluator(self):
        cdef Evaluator evaluator = GuardedEvaluation(self).evaluator() if runs_python(self) else self.evaluator()
        if evaluator is None or type(evaluator).evaluate is not Evaluator.evaluate:
            raise TypeError("an evaluator is a Cython subclass of Evaluator")
        return evaluator

    def evaluate(self, position):
        """The score for the side to move, with a pawn at 100. For many positions, an `evaluator()` is faster."""
        return self.evaluator().evaluate(position)

    def evaluator(self):
        """A new Evaluator, for one thread."""
        if not runs_python(self):
            raise NotImplementedError(f"{type(self).__name__} overrides neither evaluate nor evaluator")
        return self.checked_evaluator()


def runs_python(evaluation):
    """Has it overridden `evaluate`, and not `evaluator` as well?"""
    for kind in type(evaluation).__mro__:
        if "evaluator" in vars(kind) or "evaluate" in vars(kind):
            return "evaluator" not in vars(kind)


def name_of(evaluation):
    """Of an Evaluation, or of its class."""
    return getattr(evaluation, "name", None) or getattr(evaluation, "__name__", type(evaluation).__name__)


@cython.final
cdef class _Call:
    cdef int64_t began  # 0 between calls
    cdef int64_t[8] padding  # keeps two threads' out of one cache line


@cython.final
cdef class GuardedEvaluation(Evaluation):
    """A plug-in's evaluation, for one search. No exception can pass through a search, so the first is kept here."""

    cdef readonly Evaluation inner
    cdef readonly object fault
    cdef list calls

    def __cinit__(self, Evaluation inner not None):
        self.inner, self.calls = inner, []

    @property
    def seconds_in_call(self):
        """For how long the oldest call that has not returned has run. Any thread may ask."""
        cdef _Call call
        cdef int64_t began, longest = 0
        for call in self.calls:
            began = atomic_load(&call.began)
            longest = max(longest, microseconds() - began if began else 0)
        return longest / 1e6

    cdef keep(self, fault):
        if self.fault is None:
            self.fault = fault

    def evaluator(self):
        cdef _Call call = _Call()
        self.calls.append(call)
        atomic_store(&call.began, microseconds())
        try:
            return _PythonEvaluator(self, call) if runs_python(self.inner) else _TimedEvaluator(self.inner, call)
        except BaseException as error:
            self.keep(error)
            raise
        finally:
            atomic_store(&call.began, 0)


@cython.final
cdef class _TimedEvaluator(Evaluator):
    cdef Evaluator inner
    cdef _Call timing

    def __cinit__(self, Evaluation evaluation not None, _Call timing not None):
        self.inner, self.timing = evaluation.checked_evaluator(), timing

    cdef int raw_score(self, const Board* board) noexcept nogil:
        return self.inner.raw_score(board)

    cdef int score(self, const Board* board) noexcept nogil:
        atomic_store(&self.timing.began, microseconds())
        cdef int score = self.inner.score(board)
        atomic_store(&self.timing.began, 0)
        return max(-MAX_EVAL, min(score, MAX_EVAL))


@cython.final
cdef class _PythonEvaluator(Evaluator):
    cdef GuardedEvaluation guard
    cdef _Call timing
    cdef object function
    cdef object after_call
    cdef object on_fault

    def __cinit__(self, GuardedEvaluation guard not None, _Call timing not None):
        self.guard, self.timing, self.function = guard, timing, guard.inner.evaluate

    cdef int raw_score(self, const Board* board) noexcept nogil:
        with gil:
            try:
                return self.call(board) if self.guard.fault is None else 0
            except BaseException:
                return 0

    cdef int call(self, const Board* board) except? -1:
        # A copy, so that the function may push moves, or keep it.
        cdef Position position
        atomic_store(&self.timing.began, microseconds())
        try:
            position = Position.__new__(Position)
            if not copy_board(&position.board, board, 2):
                raise MemoryError
            score = checked_score(self.guard.inner, self.function(position))
            if self.after_call is not None:
                self.after_call()
            return score
        except BaseException as error:
            self.guard.keep(error)
            if self.on_fault is not None:
                self.on_fault()
            raise
        finally:
            atomic_store(&self.timing.began, 0)


cdef int checked_score(Evaluation evaluation, value) except? -1:
    cdef double score
    if isinstance(value, int):
        return max(-MAX_EVAL, min(value, MAX_EVAL))
    if not isinstance(value, float) and getattr(value, "shape", None):
        raise ScoreError(f"evaluation {name_of(evaluation)} returned the shape {tuple(value.shape)}, not one number")
    try:
        score = PyFloat_AsDouble(value)
    except TypeError:
        raise ScoreError(f"evaluation {name_of(evaluation)} returned {reprlib.repr(value)}, not a number") from None
    if isnan(score):
        raise ScoreError(f"evaluation {name_of(evaluation)} returned NaN")
    return lrint(max(<double>-MAX_EVAL, min(score, <double>MAX_EVAL)))


def watch(evaluator, after_call, on_fault):
    """If it runs Python, it is to call these. It may be too slow for a search's own looks at the clock."""
    if type(evaluator) is _PythonEvaluator:
        (<_PythonEvaluator>evaluator).after_call, (<_PythonEvaluator>evaluator).on_fault = after_call, on_fault


def raise_fault(evaluator):
    """Raises what a search could not. Since that fault, the evaluator has given 0 for every position."""
    if type(evaluator) is _PythonEvaluator and (<_PythonEvaluator>evaluator).guard.fault is not None:
        raise (<_PythonEvaluator>evaluator).guard.fault
