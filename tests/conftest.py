import contextlib
import importlib
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from support import Gui

from engine.system.paths import CHECKOUT


def pytest_addoption(parser):
    parser.addoption("--exhaustive", action="store_true", help="also check the perft figures that take minutes")
    parser.addoption("--fuzz", type=int, default=1, metavar="N", help="fuzz N times as long, with other seeds")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of test data that lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("there is no shared/data beside the checkout")
    return folder


@pytest.fixture
def launch(tmp_path):
    """Launches engines. `plugins` gives the source of each plug-in file by name."""
    with contextlib.ExitStack() as stack:

        def launch(plugins=None, **arguments):
            folder = tmp_path / "plugins"
            folder.mkdir(exist_ok=True)
            for name, source in (plugins or {}).items():
                (folder / f"{name}.py").write_text(textwrap.dedent(source), encoding="utf-8")
            return stack.enter_context(Gui(folder, **arguments))

        yield launch


@pytest.fixture
def gui(launch):
    """An engine that is ready to play."""
    return launch().start()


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
