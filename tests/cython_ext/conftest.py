import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engine.system.paths import CHECKOUT


@pytest.fixture(scope="session")
def primitives(tmp_path_factory):
    """primitives.pyx, compiled by the example plug-in's own setup.py."""
    folder = tmp_path_factory.mktemp("primitives")
    shutil.copy(Path(__file__).with_name("primitives.pyx"), folder)
    setup = (CHECKOUT / "examples" / "cython_plugin" / "setup.py").read_text("utf-8")
    (folder / "setup.py").write_text(setup.replace("squeeze", "primitives"), "utf-8")
    env = {**os.environ, "PYTHONPATH": str(CHECKOUT), "CFLAGS": "-O1 -g0"}
    subprocess.run([sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"], cwd=folder, env=env, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return importlib.import_module("primitives")
