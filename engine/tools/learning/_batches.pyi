from typing import Final, final

import numpy as np
import numpy.typing as npt

from cython_ext import Position

MAX_FEATURES: Final[int]
MAX_PLIES: Final[int]
SCORE_SCALE: Final[int]
"""The network gives the log-odds of winning, and a score is this many times that."""

@final
class ShuffleBuffer:
    def __init__(self, capacity: int, seed: int, td_lambda: float) -> None: ...
    def __len__(self) -> int: ...
    def add_game(self, start: Position, plies: bytes, result: int, first: int, step: int) -> int: ...
    def add_packed(self, records: bytes, is_hcpe: bool, first: int, step: int) -> tuple[int, int]: ...
    def take(
        self,
        features: npt.NDArray[np.int32],
        offsets: npt.NDArray[np.int32],
        chances: npt.NDArray[np.float32],
        results: npt.NDArray[np.float32],
    ) -> None: ...

def active_features(position: Position) -> tuple[list[int], list[int]]: ...
def transpose(
    features: npt.NDArray[np.int32],
    offsets: npt.NDArray[np.int32],
    rows: npt.NDArray[np.int32],
    row_offsets: npt.NDArray[np.int32],
) -> None: ...
