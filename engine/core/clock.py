"""The time, in seconds."""

import math
import time

NEVER = math.inf

now = time.perf_counter
"""`time.monotonic` is too coarse on Windows."""
