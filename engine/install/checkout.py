"""Where a checkout keeps its `.venv`, and whether its build is up to date. Every launch imports it, so it is light."""

from __future__ import annotations

import os
import sys

ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
VENV = os.path.join(ROOT, ".venv")
PYTHON = os.path.join(VENV, "Scripts", "python.exe") if sys.platform == "win32" else os.path.join(VENV, "bin", "python")
STAMP = os.path.join(VENV, "kodachi-built")

PACKAGES = ("cython_ext", "searchers", "engine")
SOURCES = (".pyx", ".pxd", ".pxi", ".h")
BINARIES = (".so", ".pyd")
_BUILD_SCRIPTS = ("pyproject.toml", "setup.py", "engine/install/toolchain.py")


def fingerprints(suffixes: tuple[str, ...]) -> set[str]:
    """The date, size and name of each such file in the packages, as a line of a stamp file."""
    paths = [os.path.join(ROOT, name) for name in _BUILD_SCRIPTS if suffixes == SOURCES]
    for package in PACKAGES:
        for folder, folders, names in os.walk(os.path.join(ROOT, package)):
            folders[:] = [name for name in folders if name != "__pycache__"]
            paths += [os.path.join(folder, name) for name in names if name.endswith(suffixes)]
    stats = {os.path.relpath(path, ROOT): os.stat(path) for path in paths if os.path.exists(path)}
    return {f"{stat.st_mtime_ns} {stat.st_size} {name!a}" for name, stat in stats.items()}


def read_stamp(path: str) -> set[str]:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return set(file.read().splitlines())
    except OSError:
        return set()


def is_up_to_date() -> bool:
    return os.path.exists(PYTHON) and read_stamp(STAMP) == fingerprints(SOURCES) | fingerprints(BINARIES)


def runs_in(folder: str) -> bool:
    """Whether this Python is the one of that environment."""
    return os.path.realpath(sys.prefix) == os.path.realpath(folder)
