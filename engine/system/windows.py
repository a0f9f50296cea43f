"""What an engine has to ask of Windows: a fine timer, full speed without a window, and word of the launcher's end."""

from __future__ import annotations

import os
import sys
import threading

assert sys.platform == "win32"

import ctypes  # noqa: E402
from ctypes import wintypes  # noqa: E402

_SYNCHRONIZE = 0x100000
_QUERY_LIMITED_INFORMATION = 0x1000
_FOR_EVER = 0xFFFFFFFF
_POWER_THROTTLING = 4
_EXECUTION_SPEED, _IGNORE_TIMER_RESOLUTION = 1, 4
# cmd.exe, py.exe, the launcher's Python, .venv's stub and the real Python may all stand in a row.
_MOST_ANCESTORS = 8

_kernel = ctypes.WinDLL("kernel32")
_kernel.OpenProcess.restype = wintypes.HANDLE
_THIS_PROCESS = wintypes.HANDLE(-1)


def keep_time() -> None:
    """By default a timed wait ends up to 16 ms late, and a process without a window may be put on slow cores."""
    ctypes.WinDLL("winmm").timeBeginPeriod(1)
    for what in (_EXECUTION_SPEED, _EXECUTION_SPEED | _IGNORE_TIMER_RESOLUTION):  # Windows 10 knows only the first
        never = (wintypes.ULONG * 3)(1, what, 0)
        if hasattr(_kernel, "SetProcessInformation"):
            _kernel.SetProcessInformation(_THIS_PROCESS, _POWER_THROTTLING, never, ctypes.sizeof(never))


def end_with_launcher() -> None:
    """A GUI that kills `engine.bat` ends only its cmd.exe, and may hold our input open while we search for ever."""
    if os.environ.pop("KODACHI_IN_BATCH", None) and (launcher := _nearest_cmd()):
        threading.Thread(target=_exit_after, args=(launcher,), name="launcher", daemon=True).start()


def _exit_after(process: wintypes.HANDLE) -> None:
    if _kernel.WaitForSingleObject(process, wintypes.DWORD(_FOR_EVER)) == 0:
        os._exit(1)


def _nearest_cmd() -> wintypes.HANDLE | None:
    process = _THIS_PROCESS
    for _ in range(_MOST_ANCESTORS):
        process = wintypes.HANDLE(_kernel.OpenProcess(_SYNCHRONIZE | _QUERY_LIMITED_INFORMATION, 0, _parent(process)))
        if not process.value:
            break
        if _program(process).lower() == "cmd.exe":
            return process
    return None


def _parent(process: wintypes.HANDLE) -> int:
    basics = (ctypes.c_size_t * 6)()  # PROCESS_BASIC_INFORMATION ends with the parent's id
    ctypes.WinDLL("ntdll").NtQueryInformationProcess(process, 0, basics, ctypes.sizeof(basics), None)
    return int(basics[-1])


def _program(process: wintypes.HANDLE) -> str:
    path = ctypes.create_unicode_buffer(32768)
    _kernel.QueryFullProcessImageNameW(process, 0, path, ctypes.byref(wintypes.DWORD(len(path))))
    return os.path.basename(path.value)
