from typing import final

from cython_ext import Evaluation, Position

@final
class Player:
    def __init__(self, evaluation: Evaluation, nodes: int) -> None: ...
    def halt(self) -> None: ...

def play_game(start: Position, black: Player, white: Player, seed: int) -> tuple[bytes, int]: ...
