"""Running only on cores that nothing else wants."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

_NICEST = 19
_IDLE_PRIORITY_CLASS = 0x40
_AUTOGROUP = Path("/proc/self/autogroup")


@contextlib.contextmanager
def idle_priority() -> Iterator[None]:
    """For this thread and those that it starts. It lasts beyond the block, as only root may raise a priority."""
    with contextlib.ExitStack() as stack:
        if sys.platform == "win32":
            import ctypes

            ctypes.WinDLL("kernel32").SetPriorityClass(ctypes.c_void_p(-1), _IDLE_PRIORITY_CLASS)
        else:
            os.nice(_NICEST)
        if sys.platform == "linux":
            # A sandbox may refuse either.
            with contextlib.suppress(OSError):
                os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
            with contextlib.suppress(OSError, IndexError):
                stack.enter_context(_nicest_autogroup())
        yield


@contextlib.contextmanager
def _nicest_autogroup() -> Iterator[None]:
    """Linux shares the cores among terminals before it looks at priorities. Lower ours, unless others work in it."""
    assert sys.platform == "linux"
    if os.getsid(0) != os.getpid() and os.tcgetpgrp(0) != os.getpid():
        yield
        return
    before = _AUTOGROUP.read_text().split()[-1]
    _AUTOGROUP.write_text(str(_NICEST))
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            _AUTOGROUP.write_text(before)
