from typing import final

from searchers.alphabeta._tt_sharing import TTOutbox
from searchers.policy import Policy
from searchers.thread import SearchThread

@final
class Deepener:
    def __init__(self, selective: bool = True, policy: Policy | None = None) -> None: ...
    def run(self, thread: SearchThread, outbox: TTOutbox | None = None) -> None: ...
