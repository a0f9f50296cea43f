from typing import Any, final

class Game:
    def raise_if_failed(self) -> None: ...

@final
class PythonGame(Game):
    def __init__(self, game: Any, numbers: dict[Any, int] | None = None) -> None: ...

def best_by_alphabeta(game: Game, depth: int) -> tuple[Any, float] | None: ...
