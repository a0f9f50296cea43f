from typing import final

from searchers.tree import Game

@final
class Cursor:
    def __init__(self, game: Game) -> None: ...

class BoardGame(Game): ...
