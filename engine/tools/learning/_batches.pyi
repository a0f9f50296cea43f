from typing import Final, final

import numpy as np
import numpy.typing as npt

from cython_ext import Position

MOST_INPUTS: Final[int]
MOST_PLIES: Final[int]
SCORE_SCALE: Final[int]
"""The network gives the log-odds of winning, and a score is this many times that."""

@final
class Pool:
    def __init__(self, capacity: int, seed: int, hindsight: float) -> None: ...
    def __len__(self) -> int: ...
    def add_game(self, start: Position, plies: bytes, result: int, first: int, step: int) -> int: ...
    def take(
        self,
        inputs: npt.NDArray[np.int32],
        offsets: npt.NDArray[np.int32],
        chances: npt.NDArray[np.float32],
        results: npt.NDArray[np.float32],
    ) -> None: ...

def active_inputs(position: Position) -> tuple[list[int], list[int]]: ...
def transpose(
    inputs: npt.NDArray[np.int32],
    offsets: npt.NDArray[np.int32],
    views: npt.NDArray[np.int32],
    view_offsets: npt.NDArray[np.int32],
) -> None: ...
