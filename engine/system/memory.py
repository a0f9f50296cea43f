"""How much memory can really be had, and giving back what has been freed."""

from __future__ import annotations

import contextlib
import ctypes
import math
import mmap
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

_OWN_MEGABYTES = 64
_MMAP_THRESHOLD = -3


def give_back_large_blocks() -> None:
    """Once glibc has seen a large block freed, it hoards such blocks for every thread, and the engine seems to grow."""
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_MMAP_THRESHOLD, 1 << 20)


def can_be_had(megabytes: int) -> bool:
    """A trial mapping also finds the limits on address space and, on Windows, on committed memory."""
    if megabytes > spare_megabytes():
        return False
    try:
        mmap.mmap(-1, (megabytes + _OWN_MEGABYTES) << 20).close()
    except (OSError, OverflowError):
        return False
    return True


def spare_megabytes(root: Path = Path("/")) -> float:
    """Linux promises more than this, and then kills whatever it chooses. Windows simply refuses, and gets no limit."""
    return min(_limits(root), default=math.inf)


def _limits(root: Path) -> Iterator[float]:
    if hasattr(os, "sysconf"):
        yield os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
    free = re.findall(r"(?m)^(?:MemAvailable|SwapFree):\s*(\d+) kB", _text(root / "proc/meminfo"))
    if len(free) == 2:
        yield sum(map(int, free)) >> 10
    # A container or a batch job has a limit of its own, in either version of control groups.
    for controller, group in re.findall(r"(?m)^\d+:(memory|):/(.*)", _text(root / "proc/self/cgroup")):
        name = "memory.limit_in_bytes" if controller else "memory.max"
        for folder in (Path(group), *Path(group).parents):
            with contextlib.suppress(ValueError):
                yield (int(_text(root / "sys/fs/cgroup" / controller / folder / name)) >> 20) - _OWN_MEGABYTES


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace")
    except OSError:
        return ""
