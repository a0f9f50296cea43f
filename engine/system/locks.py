"""One writer at a time. The system frees the lock of a process that dies."""

from __future__ import annotations

import os
import sys
from typing import IO

# Windows keeps others from reading a locked byte, so it is one that no file has.
_FAR_BYTE = 1 << 40


def try_to_lock(file: IO[bytes]) -> bool:
    """The lock lasts until the file is closed."""
    try:
        if sys.platform == "win32":
            import msvcrt

            place = os.lseek(file.fileno(), 0, os.SEEK_CUR)
            os.lseek(file.fileno(), _FAR_BYTE, os.SEEK_SET)
            try:
                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            finally:
                os.lseek(file.fileno(), place, os.SEEK_SET)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
