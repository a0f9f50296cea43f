"""An Engine for a tool. In a game it plays on after an error; a tool must stop and name the cause."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cython_ext import Evaluation, NetworkError
from engine.cluster import mpi_cluster
from engine.core.engine import Engine
from engine.core.evaluations import HANDCRAFTED, SHIPPED, PlugInEvaluations, open_evaluation
from engine.core.plugins import load_plug_ins, set_up_seconds
from engine.tools.terminal import UserError, warn


def open_engine(options: Mapping[str, Any], *, plugins: bool = False) -> Engine:
    """It logs nothing: its errors come back in each result, for `raise_first`."""
    try:
        return Engine(options, on_message=lambda _: None, plugins=plugins, cluster=mpi_cluster)
    except ValueError as error:
        raise UserError(error) from None


def evaluation_named(name: str) -> Evaluation:
    """For `--eval`, which takes what `EvalFile` does. A plug-in that cannot be loaded gets a warning."""
    if name.lower() in (SHIPPED, HANDCRAFTED) or Path(name).is_file():
        return open_evaluation(name, Path)
    seconds = set_up_seconds(warn)
    plug_ins = PlugInEvaluations(load_plug_ins(warn, seconds / 2).evaluations, seconds)
    try:
        return open_evaluation(plug_ins.resolve(name), Path)
    except NetworkError as error:
        raise UserError(plug_ins.explain(error)) from None


def raise_first(errors: Sequence[str]) -> None:
    if errors:
        raise UserError(errors[0])
