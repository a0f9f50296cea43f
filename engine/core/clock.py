"""The time, in seconds."""

import math
import time

NEVER = math.inf

now = time.perf_counter
"""`time.monotonic` is too coarse on Windows."""


def time_suspended(since: float) -> float:
    """For a loop that comes round many times a second: how much of the time since its last round it has not run."""
    return max(0.0, now() - since - 0.25)
