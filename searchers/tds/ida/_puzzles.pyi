from typing import Any, final

from cython_ext import Position
from searchers.tds._cursor import BoardGame
from searchers.tree import Game

@final
class Helpmate(BoardGame):
    def __init__(self, position: Position) -> None: ...

@final
class PythonPuzzle(Game):
    def __init__(self, puzzle: Any) -> None: ...
