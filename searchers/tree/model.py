"""Opens a model file without importing onnxruntime any sooner."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

from searchers.tree.mix import Hook


def load_model(path: str | PathLike[str]) -> Hook:
    """An ONNX model with dlshogi's inputs and outputs, as a Mix's `network`. Raises ValueError for any other file."""
    try:
        from searchers.tree.onnx_model import OnnxModel
    except ImportError as error:
        raise ImportError(f"a model needs the extra onnx, which `./engine.sh setup onnx` installs: {error}") from error
    return OnnxModel(Path(path))
