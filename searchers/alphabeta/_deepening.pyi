from typing import final

from searchers.alphabeta._gossip import Gossip
from searchers.thread import SearchThread

@final
class Deepener:
    def __init__(self, selective: bool = True) -> None: ...
    def run(self, thread: SearchThread, gossip: Gossip | None = None) -> None: ...
