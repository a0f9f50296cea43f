"""A model in dlshogi's layout, run by onnxruntime. Its inputs and outputs are known by their shapes."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from searchers.tree.arrays import PLANE_SHAPES, Floats, ShapeError, as_outputs, new_planes

_LABELS = 2187
_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(double)": np.float64}
_FATAL_ONLY = 4


class OnnxModel:
    def __init__(self, path: Path) -> None:
        self.__name__ = path.name
        try:
            self._session = _open(path)
            self._inputs = _plane_inputs(self._session.get_inputs())
            rows = self._inputs[0].shape[0]
            self._fixed_rows = rows if isinstance(rows, int) and rows > 0 else None
            # A provider may also take seconds over its first call.
            self._outputs = self._find_outputs()
        # What onnxruntime raises has no narrower base.
        except Exception as error:
            raise ValueError(f"cannot load the model {path}: {' '.join(str(error).split())}") from error

    def __call__(self, features1: Floats, features2: Floats) -> Sequence[Any]:
        return self._run(self._outputs, features1, features2)

    def _run(self, outputs: Sequence[str], *planes: Floats) -> list[Any]:
        if not (size := self._fixed_rows):
            return self._run_once(outputs, planes)
        rows = len(planes[0])
        padded = [np.resize(each, (rows + -rows % size, *each.shape[1:])) for each in planes]
        parts = [self._run_once(outputs, [each[row : row + size] for each in padded]) for row in range(0, rows, size)]
        return [np.concatenate(each)[:rows] for each in zip(*parts, strict=True)]

    def _run_once(self, outputs: Sequence[str], planes: Sequence[Floats]) -> list[Any]:
        pairs = zip(self._inputs, planes, strict=True)
        feed = {node.name: each.astype(_TYPES[node.type], copy=False) for node, each in pairs}
        return list(self._session.run(outputs, feed))

    def _find_outputs(self) -> list[str]:
        """The first that is a policy, and the first that is a value. Others are not computed again."""
        names = [node.name for node in self._session.get_outputs()]
        results = dict(zip(names, self._run(names, *new_planes(2)), strict=True))
        found = [next((name for name in names if results[name].size == 2 * size), "") for size in (_LABELS, 1)]
        if not all(found):
            outputs = _listed(self._session.get_outputs())
            raise ValueError(f"its outputs are {outputs}, and dlshogi's are (N, {_LABELS}) and (N, 1)")
        try:
            as_outputs([results[name] for name in found], 2, _LABELS)
        except ShapeError as error:
            raise ValueError(f"for 2 positions it gives {error}") from None
        return found


def _open(path: Path) -> Any:
    if not path.is_file():
        raise ValueError("there is no such file")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    # Idle threads that spin would take the cores from the search, and from an opponent on this machine.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # They are listed best first. Azure's only calls remote services.
    providers = [name for name in onnxruntime.get_available_providers() if name != "AzureExecutionProvider"]
    return onnxruntime.InferenceSession(str(path), options, providers)


def _plane_inputs(nodes: Sequence[Any]) -> list[Any]:
    by_shape = {tuple(node.shape[1:]): node for node in nodes if node.type in _TYPES}
    if len(nodes) != len(PLANE_SHAPES) or by_shape.keys() != set(PLANE_SHAPES):
        raise ValueError(
            f"its inputs are {_listed(nodes)}, and dlshogi's are floats of (N, 62, 9, 9) and (N, 57, 9, 9)"
        )
    return [by_shape[shape] for shape in PLANE_SHAPES]


def _listed(nodes: Sequence[Any]) -> str:
    def described(node: Any) -> str:
        shape = ", ".join(str(size) if isinstance(size, int) else "N" for size in node.shape)
        return f"{node.name} ({shape})" + ("" if node.type in _TYPES else f" as {node.type}")

    return " and ".join(map(described, nodes)) or "none"
