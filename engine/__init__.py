"""The shogi engine around the searchers. `engine.Engine` is its Python API, and `engine.usi` speaks USI for it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.core.engine import Engine

__all__ = ["Engine"]
__version__ = "0.1.0"


def __getattr__(name: str) -> "type[Engine]":
    # The launcher imports this package before any extension is built.
    if name != "Engine":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from engine.core.engine import Engine

    return Engine
