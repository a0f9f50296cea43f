from typing import final

@final
class Batcher:
    def __init__(self, ranks: int) -> None: ...
