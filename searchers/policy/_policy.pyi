from collections.abc import Container
from typing import Final, final

from cython_ext import Move, Position

WEIGHT_COUNT: Final[int]
ROW_COUNT: Final[int]
VERSION_1_WEIGHT_COUNT: Final[int]

@final
class Policy:
    def __init__(self, weights: bytes) -> None: ...

def policy_gaps(
    policy: Policy, position: Position, moves: list[Move], overlooked: Container[int] = ()
) -> list[int]: ...
