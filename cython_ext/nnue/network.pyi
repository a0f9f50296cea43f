from typing import Final, final

from cython_ext.evaluator import Evaluation

FEATURE_COUNT: Final[int]
PIECE_FEATURE_COUNT: Final[int]
ABSOLUTE_FEATURE_COUNT: Final[int]
MAX_WIDTH: Final[int]
ACTIVATION_SCALE: Final[int]
OUTPUT_SCALE: Final[int]

def kernel_names() -> list[str]: ...

@final
class Network(Evaluation):
    def __init__(self, width: int, scale: int, body: bytes, kernels: str | None = None) -> None: ...
