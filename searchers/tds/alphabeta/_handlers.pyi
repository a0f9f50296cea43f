from collections.abc import Sequence
from typing import final

from cython_ext import Move
from searchers.alphabeta import Deepener
from searchers.limits import Line
from searchers.tds._rank import Rank
from searchers.thread import SearchThread

DEEPEST: int

@final
class AlphaBetaRank(Rank):
    def __init__(
        self, deepener: Deepener, thread: SearchThread, number: int, ranks: int, local_depth: int = ...
    ) -> None: ...
    @property
    def is_selective(self) -> bool: ...
    @property
    def score(self) -> int: ...
    @property
    def pv(self) -> tuple[Move, ...]: ...
    def _reported(self, line: Line) -> Line: ...
    def start_pass(self, moves: Sequence[Move], first: Move | None, beta: int, depth: int) -> None: ...
