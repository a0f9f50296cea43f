"""A plug-in's evaluation may raise or hang. This calls it where that does no harm, and puts its faults into words."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from cython_ext import Evaluation, NetworkError
from cython_ext.evaluator import GuardedEvaluation, ScoreError, name_of, runs_python
from engine.core.jobs import JobThread, describe

_Value = TypeVar("_Value")


def is_plug_in(evaluation: Evaluation) -> bool:
    return hasattr(evaluation, "name") or runs_python(evaluation)


def fault_of(guard: GuardedEvaluation, most_seconds: float) -> str | None:
    """A call that has run for longer than `most_seconds` is a fault too."""
    if guard.fault is not None:
        return _in_words(guard.inner, guard.fault)
    return _too_late(guard.inner) if guard.seconds_in_call > most_seconds else None


def call_plug_in(evaluation: Evaluation | type[Evaluation], call: Callable[[], _Value], seconds: float) -> _Value:
    """On a thread of its own, for at most that long. Raises NetworkError, as a network does that cannot be used."""
    values: list[_Value] = []
    faults: list[str] = []

    def run() -> None:
        try:
            values.append(call())
        except BaseException as error:
            faults.append(_in_words(evaluation, error))

    thread = JobThread(name_of(evaluation))
    in_time = thread.submit(run).wait(seconds)
    thread.abandon()
    if faults or not in_time:
        raise NetworkError(faults[0] if in_time else _too_late(evaluation))
    return values[0]


def _in_words(evaluation: Evaluation | type[Evaluation], error: BaseException) -> str:
    return str(error) if isinstance(error, ScoreError) else f"evaluation {name_of(evaluation)} raised {describe(error)}"


def _too_late(evaluation: Evaluation | type[Evaluation]) -> str:
    return f"evaluation {name_of(evaluation)} did not answer in time"
