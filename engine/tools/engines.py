"""An Engine for a tool. In a game it plays on after an error; a tool must stop and name the cause."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from engine.cluster import mpi_cluster
from engine.core.engine import Engine
from engine.tools.terminal import UserError


def open_engine(options: Mapping[str, Any], *, plugins: bool = False) -> Engine:
    """It logs nothing: its errors come back in each result, for `raise_first`."""
    try:
        return Engine(options, on_message=lambda _: None, plugins=plugins, cluster=mpi_cluster)
    except ValueError as error:
        raise UserError(error) from None


def raise_first(errors: Sequence[str]) -> None:
    if errors:
        raise UserError(errors[0])
