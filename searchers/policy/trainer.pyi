from cython_ext import Position

class PolicyTrainer:
    positions: int
    hits: int
    loss: float
    def learn_game(self, start: Position, plies: bytes, rate: float) -> None: ...
    def rounded(self) -> bytes: ...
