from typing import Final, final

WEIGHT_COUNT: Final[int]

@final
class Policy:
    def __init__(self, weights: bytes) -> None: ...
