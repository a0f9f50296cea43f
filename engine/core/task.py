"""A command that takes time, told as steps between which the USI loop goes on listening."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator

Steps = Iterator[float]
"""`yield moment` hands control to the USI loop until then, or until a line arrives or a thread finishes."""

NEVER = math.inf
AT_ONCE = 0.0

now = time.perf_counter
"""The time in seconds. `time.monotonic` is too coarse on Windows."""


class Task:
    """Only the USI loop's thread runs a task and calls its methods, so tasks need no locks."""

    is_search = False
    """Beside a search, the commands that take no time are obeyed at once."""

    quit_grace = 2.0
    """Seconds that it may go on after `quit`, which a script sends right behind the command that it wants done."""

    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        self.stopped = False

    def rescue(self) -> Steps:
        """What is still owed when the steps have raised."""
        return iter(())

    def stop(self) -> None:
        """The GUI has said `stop` or `gameover`."""
        self.stopped = True

    def quit(self) -> None:
        """The GUI has said `quit`."""

    def wind_up(self) -> None:
        """No `stop` may ever come: the input has ended, or the next command is waiting."""
