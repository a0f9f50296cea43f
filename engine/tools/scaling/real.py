"""Trials on real ranks, and the costs that the simulation is given."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from engine.cluster.job import MpiJob
from engine.cluster.launch import ClusterError, starting
from engine.cluster.protocol import Message
from engine.core.clock import now
from engine.tools.scaling.trial import Result, Trial

_SPARE_SECONDS = 120
_PLAYOUTS_TO_TIME = 100_000


def measure(trial: Trial, host_file: Path | None) -> Result:
    answer = _run(trial, trial.ranks, trial.seconds, host_file, trial.store_size >> 20)
    playouts, reports, gathered, virtual_loss, held = zip(*answer["ranks"], strict=True)
    if answer["gathered"] != sum(gathered) or any(virtual_loss + held):
        raise ClusterError(f"the root has counted {answer['gathered']} of {sum(gathered)} playouts")
    known, played = answer["known"], max(1, sum(playouts))
    return Result(trial, False, known, known / played, [*reports], sum(reports) / played, *answer["delays"])


def message_costs(host_file: Path | None) -> dict[str, float]:
    """Between the first two ranks."""
    answer = _run((), 2, 0, host_file, 0)
    return {name: answer[name] for name in ("send", "receive", "latency", "byte", "poll")}


def handling_cost(branching: int) -> float:
    """All the time of a sequential search, shared among its steps down and up."""
    trial = Trial("tds-uct", branching, 1, 1, _PLAYOUTS_TO_TIME)
    rank = trial.rank(trial.plan(real=False), 0)
    rank.set_root()
    began = now()
    while rank.playouts < _PLAYOUTS_TO_TIME and rank.work_for(1000):
        pass
    return (now() - began) / rank.steps


def _run(settings: Sequence[object], ranks: int, seconds: float, host_file: Path | None, megabytes: int) -> Message:
    faults: list[str] = []
    with starting("engine.tools.scaling.ranks", [json.dumps(settings)], ranks, host_file, megabytes) as process:
        job = MpiJob(process, seconds + _SPARE_SECONDS, faults.append)
        try:
            # With a timeout, because Windows does not interrupt an endless wait.
            while not job.idle.wait(0.2):
                pass
        finally:
            job.terminate()
    if faults:
        raise ClusterError(faults[0])
    return job.receive(0) or {}
