from typing import final

from searchers.policy import Policy
from searchers.thread import SearchThread
from searchers.tree._game import Game

@final
class Shogi(Game):
    def __init__(self, policy: Policy | None = None) -> None: ...
    def attach(self, thread: SearchThread) -> list[int]: ...
