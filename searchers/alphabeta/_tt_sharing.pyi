from typing import final

from cython_ext import TranspositionTable

@final
class TTOutbox:
    def __init__(self, rank: int, ranks: int) -> None: ...
    def take_message(self) -> bytearray: ...

def store_shared(table: TranspositionTable, message: bytes | bytearray) -> None: ...
