from enum import IntEnum
from typing import Final, Protocol, final

from cython_ext.evaluator import Evaluation

class Architecture(IntEnum):
    KODACHI = 0
    HALF_KP = 1
    K_P = 2

FEATURE_COUNTS: Final[dict[Architecture, int]]
ABSOLUTE_FEATURE_COUNT: Final[int]
MAX_WIDTH: Final[int]
ACTIVATION_SCALE: Final[int]
OUTPUT_SCALE: Final[int]

class _Source(Protocol):
    def readinto(self, buffer: memoryview, /) -> int: ...

def kernel_names() -> list[str]: ...

@final
class Network(Evaluation):
    def __init__(self, architecture: Architecture, width: int, scale: int, kernels: str | None = None) -> None: ...
    def _read_feature_transformer(self, source: _Source) -> None: ...
    def _set_output(self, weights: bytes, bias: int) -> None: ...
    def _set_layers(self, data: bytes) -> None: ...
