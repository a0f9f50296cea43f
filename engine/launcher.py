"""What `engine.sh` and `engine.bat` run: it brings `.venv` and the compiled modules up to date, then starts Kodachi.

It runs as a script, before anything is installed, and on every launch. So it uses the standard library alone,
and leaves all that is slow to import to `engine.installer`.
"""

from __future__ import annotations

import os
import sys

ROOT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
VENV = os.path.join(ROOT, ".venv")
PYTHON = os.path.join(VENV, "Scripts", "python.exe") if sys.platform == "win32" else os.path.join(VENV, "bin", "python")
STAMP = os.path.join(VENV, "kodachi-built")

SOURCES = (".pyx", ".pxd", ".pxi", ".h")
BINARIES = (".so", ".pyd")
_RECIPES = ("pyproject.toml", "setup.py", "engine/toolchain.py")


def survey(suffixes: tuple[str, ...]) -> set[str]:
    """A line for each such file in the packages, which changes when the file does."""
    paths = [os.path.join(ROOT, name) for name in _RECIPES if suffixes == SOURCES]
    for package in ("cython_ext", "searchers", "engine"):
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
    return os.path.exists(PYTHON) and read_stamp(STAMP) == survey(SOURCES) | survey(BINARIES)


def runs_in(folder: str) -> bool:
    return os.path.realpath(sys.prefix) == os.path.realpath(folder)


def main(arguments: list[str]) -> int:
    only_set_up = arguments[:1] == ["setup"]
    is_bundled = runs_in(os.path.join(ROOT, "python"))
    if is_bundled and only_set_up:
        print("kodachi: this copy brings its own Python and needs no set-up; extras need a clone", file=sys.stderr)
        return 1 if arguments[1:] else 0
    if is_bundled or (runs_in(VENV) and not only_set_up and is_up_to_date()):
        from engine import cli

        return cli.main(arguments)

    from engine import installer

    status = installer.set_up(arguments[1:] if only_set_up else [], for_gui=not arguments)
    return status if status or only_set_up else installer.hand_over(arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("kodachi: error: Python 3.10 or newer is needed, and this is " + sys.version.split()[0])
    # A script's own folder leads the path, where the engine's modules would hide others of the same name.
    sys.path[:] = [ROOT, *(path for path in sys.path if os.path.realpath(path) != os.path.join(ROOT, "engine"))]
    sys.exit(main(sys.argv[1:]))
