"""The shogi engine around the searchers. `engine.Engine` is its Python API, and `engine.usi` speaks USI for it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.core.engine import Engine
    from engine.core.results import MateResult, Message, Progress, Result

__all__ = ["Engine", "MateResult", "Message", "Progress", "Result"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # The launcher imports this package before any extension is built.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from engine.core import engine

    return getattr(engine, name)
