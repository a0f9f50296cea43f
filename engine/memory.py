"""How much memory can really be had. Linux promises more than that, and then kills whatever it chooses."""

from __future__ import annotations

import contextlib
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path

_OWN_MEGABYTES = 64


def spare_megabytes(root: Path = Path("/")) -> float:
    """Infinite on Windows, where asking for too much simply fails."""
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
