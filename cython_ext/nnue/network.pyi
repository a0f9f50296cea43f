from typing import Final, Protocol, final

from cython_ext.evaluator import Evaluation

OURS: Final[int]
THEIR_HALF_KP: Final[int]
THEIR_K_P: Final[int]
INPUTS: Final[dict[int, int]]
OUR_PLAIN_INPUTS: Final[int]
MAX_WIDTH: Final[int]
ACTIVATION_SCALE: Final[int]
OUTPUT_SCALE: Final[int]

class _Source(Protocol):
    def readinto(self, buffer: memoryview, /) -> int: ...

def kernel_names() -> list[str]: ...

@final
class Network(Evaluation):
    def __init__(self, architecture: int, width: int, scale: int, kernels: str | None = None) -> None: ...
    def _read_first_layer(self, source: _Source) -> None: ...
    def _set_output(self, weights: bytes, bias: int) -> None: ...
    def _set_layers(self, data: bytes) -> None: ...
