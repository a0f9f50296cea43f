from typing import Any, final

from searchers.tds._cursor import Cursor
from searchers.tds._rank import Rank

LONGEST_SOLUTION: int

@final
class IdaRank(Rank):
    def __init__(self, cursor: Cursor, number: int, ranks: int, table_bytes: int, local_plies: int) -> None: ...
    @property
    def solution(self) -> tuple[Any, ...] | None: ...
    @property
    def next_bound(self) -> int | None: ...
    def start_round(self, bound: int) -> None: ...
