"""What the `EvalFile` option may say."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from cython_ext import Evaluation, Handcrafted, load_network

SHIPPED = "shipped"
HANDCRAFTED = "handcrafted"


def open_evaluation(name: str | Evaluation, locate: Callable[[str], Path], fv_scale: int = 16) -> Evaluation:
    """Any other name is a path, which `locate` resolves. Raises NetworkError."""
    if isinstance(name, Evaluation):
        return name
    if name.lower() == HANDCRAFTED:
        return Handcrafted()
    if name.lower() in (SHIPPED, ""):
        return load_network()
    return load_network(locate(name), fv_scale)
