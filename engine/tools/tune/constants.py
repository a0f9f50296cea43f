"""Alpha-beta's constants, and a copy of Kodachi in which they are variables. The real build folds them in."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from engine.system.paths import CHECKOUT
from engine.tools.terminal import UserError

TUNING = Path("searchers", "alphabeta", "_tuning.pxd")
ASSIGNER = "searchers.alphabeta._tuning"
"""In the copy, this module's `assign` takes a value for each tunable constant."""
_TUNABLE = re.compile(r"^    (\w+) = (-?\d+)(  # \+-([\d.]+).*\n)", re.MULTILINE)
_BUILT = shutil.ignore_patterns("*.so", "*.pyd")
_MARK = "made by kodachi tune"


class Constant(NamedTuple):
    value: int
    step: float


def read_constants(source: str) -> dict[str, Constant]:
    """Those whose comment begins with a step, such as `# +-20`."""
    return {name: Constant(int(value), float(step)) for name, value, _, step in _TUNABLE.findall(source)}


def with_values(source: str, values: dict[str, float]) -> str:
    return _TUNABLE.sub(lambda line: f"    {line[1]} = {round(values[line[1]])}{line[3]}", source)


def build_copy(folder: Path, source: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not (folder / _MARK).exists():
        raise UserError(f"{folder} holds other files")
    (folder / _MARK).touch()
    for package in ("cython_ext", "searchers", "engine"):
        shutil.copytree(CHECKOUT / package, folder / package, dirs_exist_ok=True, ignore=_BUILT)
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy2(CHECKOUT / name, folder)
    names = ", ".join(read_constants(source))
    fixed = _TUNABLE.sub("", source).replace("cdef enum:\n", "cdef enum:\n    pass\n")
    (folder / TUNING).write_text(f"{fixed}\ncdef int {names}\n")
    (folder / TUNING).with_suffix(".pyx").write_text(f"def assign(values):\n    global {names}\n    {names} = values\n")
    with (log := folder / "build.log").open("wb") as output:
        build = [sys.executable, "setup.py", "build_ext", "--inplace"]
        if subprocess.call(build, cwd=folder, stdout=output, stderr=output):
            raise UserError(f"the copy does not compile; see {log}")
