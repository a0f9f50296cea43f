"""The numpy arrays that go into a network and come out of it. Only a search with a network imports this."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
PLANE_SHAPES = ((62, 9, 9), (57, 9, 9))


class ShapeError(Exception):
    """Its text says what was found, and what was wanted."""


def new_planes(rows: int) -> tuple[Floats, ...]:
    return tuple(np.zeros((rows, *shape), np.float32) for shape in PLANE_SHAPES)


def as_input(encoded: Any, earlier: Sequence[Floats]) -> Floats:
    """A copy, because the hook may write the next position into the same array."""
    array = _floats(encoded).copy()
    if earlier and array.shape != earlier[0].shape:
        raise ShapeError(f"the shape {array.shape}, after {earlier[0].shape}")
    if np.isnan(array).any():
        raise ShapeError("an array with nan in it")
    return array


def stacked(inputs: Sequence[Floats]) -> Floats:
    return np.array(inputs)


def as_outputs(outputs: Any, rows: int, labels: int | None) -> tuple[Floats, Floats]:
    """The logits as (rows, labels), and the values. With `labels` None, any number will do."""
    if not isinstance(outputs, tuple | list) or len(outputs) != 2:
        raise ShapeError(f"{_sketch(outputs)}, not a pair of policy and value")
    policy, value = map(_floats, outputs)
    if policy.ndim < 2 or len(policy) != rows or not policy.size or labels not in (None, policy.size // rows):
        raise ShapeError(f"a policy of the shape {policy.shape}, not ({rows}, {labels or 'labels'})")
    if value.shape not in ((rows,), (rows, 1)):
        raise ShapeError(f"a value of the shape {value.shape}, not ({rows},) or ({rows}, 1)")
    return policy.reshape(rows, -1), value


def _floats(given: Any) -> Floats:
    try:
        return np.asarray(given, np.float32, order="C")
    except Exception as error:
        raise ShapeError(f"{_sketch(given)}, which is no array of numbers: {error}") from None


def _sketch(given: Any) -> str:
    if hasattr(given, "shape"):
        return f"one {type(given).__name__} of the shape {tuple(given.shape)}"
    return f"a {type(given).__name__} of {len(given)}" if isinstance(given, tuple | list) else reprlib.repr(given)
