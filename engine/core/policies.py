"""What the option `PolicyFile` names: the shipped policy, another, or a neural network for `puct`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from engine.core.evaluations import SHIPPED
from engine.system.paths import beside_launcher, how_to_install
from searchers.policy import Policy, load_policy
from searchers.tree import load_model

AnyPolicy = Policy | Callable[..., Any] | None


def open_policy(name: str) -> AnyPolicy:
    """None for the shipped one. Raises ValueError."""
    if name.lower() in (SHIPPED, ""):
        return None
    path = beside_launcher(name)
    try:
        if not path.is_file():
            raise ValueError(f"there is no file {path}")
        return load_model(path) if path.suffix.lower() == ".onnx" else load_policy(path)
    except ImportError as error:
        raise ValueError(f"a model needs onnxruntime ({error.__cause__}); {how_to_install('onnx')}") from error
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error


def policy_anywhere(name: str) -> str:
    """The same for another process, which may start elsewhere."""
    return SHIPPED if name.lower() in (SHIPPED, "") else str(beside_launcher(name))
