"""`engine.sh`, on a tiny project of its own whose set-up needs neither a network nor a compiler."""

import os
import shutil
import signal
import subprocess
import sys

import pytest
from support import MATE_IN_ONE, eventually

from engine.install import checkout
from engine.system.paths import CHECKOUT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="engine.sh needs a POSIX shell")

PYPROJECT = """\
[build-system]
requires = ["pip"]

[project]
dependencies = []

[project.optional-dependencies]
"dev" = [  # as TOML allows
    'pip>=1',
    ]  # and no simpler reader does
"""
SETUP = """\
import pathlib, time
print("chatter")
source = pathlib.Path("cython_ext/core.pyx").read_text()
with open("builds", "a") as builds:
    builds.write("fresh\\n" if not pathlib.Path("build").exists() else "incremental\\n")
pathlib.Path("build").mkdir(exist_ok=True)
assert source != "broken"
time.sleep({"slow": 0.5, "endless": 60}.get(source, 0))
pathlib.Path("cython_ext/core.so").write_text(source)
"""
CLI = """\
import pathlib, sys
def main(arguments=None):
    print(pathlib.Path(sys.prefix).name, *(sys.argv[1:] if arguments is None else arguments), sep="|")
    print(sys.stdin.read(), end="")
    return 7
"""


class Project:
    def __init__(self, root):
        self.root = root
        self.source = root / "cython_ext" / "core.pyx"

    def start(self, *arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        env = {**os.environ, "KODACHI_PYTHON": sys.executable}
        if sys.version_info >= (3, 11):  # Python 3.10 fetches tomli
            env["PIP_NO_INDEX"] = "1"
        env.pop("LD_PRELOAD", None)
        command = [self.root / "engine.sh", *arguments]
        return subprocess.Popen(command, cwd="/", env=env, text=True, start_new_session=True, **pipes)

    def run(self, *arguments):
        process = self.start(*arguments)
        stdout, self.stderr = process.communicate("usi\n", 120)
        return process.returncode, stdout

    def builds(self):
        """The builds since the last call."""
        log = self.root / "builds"
        builds = log.read_text().split()
        log.write_text("")
        return builds


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    root = tmp_path_factory.mktemp("launcher") / "将棋 エンジン"
    files = {"pyproject.toml": PYPROJECT, "setup.py": SETUP, "engine/cli.py": CLI, "cython_ext/core.pyx": ""}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for name in ("engine/system", "engine/install"):
        shutil.copytree(CHECKOUT / name, root / name)
    for name in ("engine.sh", "engine/__init__.py"):
        shutil.copy(CHECKOUT / name, root / name)
    project = Project(root)
    project.first_run = project.run(), project.builds()
    return project


@pytest.fixture
def project(fresh):
    fresh.source.write_text("")
    assert fresh.run("setup") == (0, "")
    fresh.builds()
    return fresh


def test_the_first_launch_sets_up_and_loses_no_input(fresh):
    assert fresh.first_run == ((7, ".venv\nusi\n"), ["fresh"])


def test_a_later_launch_only_passes_its_arguments_on(project):
    assert project.run("bench", "a b") == (7, ".venv|bench|a b\nusi\n")
    assert (project.stderr, project.builds()) == ("", [])


def test_a_changed_source_or_a_lost_binary_is_rebuilt(project):
    project.source.write_text("new")
    project.run()
    project.source.with_suffix(".so").unlink()
    project.run()
    assert project.builds() == ["incremental", "incremental"]


def test_a_source_replaced_by_an_older_file_is_built_afresh(project):
    project.source.write_text("old")
    os.utime(project.source, (1e9, 1e9))
    project.run()
    assert project.builds() == ["fresh"]


def test_two_launchers_at_once_build_once(project):
    project.source.write_text("slow")
    processes = [project.start(), project.start()]
    assert [process.communicate("", 120)[0] for process in processes] == [".venv\n"] * 2
    assert len(project.builds()) == 1


def test_a_killed_build_starts_afresh(project):
    project.source.write_text("endless")
    with project.start() as process:
        assert eventually((project.root / "builds").read_text)
        os.killpg(process.pid, signal.SIGKILL)
    project.source.write_text("")
    assert project.run()[0] == 7
    assert project.builds() == ["incremental", "fresh"]


def test_a_failed_build_never_starts_the_stale_engine(project):
    project.source.write_text("broken")
    status, stdout = project.run()
    assert status == 1
    assert stdout.startswith("info string error: set-up failed: compiling failed")
    assert stdout.isascii()
    assert "AssertionError" in project.stderr


def test_extras(project):
    assert project.run("setup", "dev") == (0, "")
    assert "installing" in project.stderr
    assert project.run("setup", "nothing") == (1, "")
    assert "no extra 'nothing'" in project.stderr


def test_a_broken_pyproject_is_named(project):
    pyproject = project.root / "pyproject.toml"
    pyproject.write_text("[project")
    try:
        assert project.run("setup") == (1, "")
    finally:
        pyproject.write_text(PYPROJECT)
    assert project.stderr.startswith("kodachi: error: pyproject.toml cannot be read: Expected ']'")


@pytest.mark.skipif(not checkout.is_up_to_date(), reason="this checkout was not set up by its launcher")
def test_the_real_launcher_plays_through_a_link(launch, tmp_path):
    link = tmp_path / "link.sh"
    link.symlink_to(CHECKOUT / "engine.sh")
    assert launch(command=[str(link)], cwd=tmp_path).start().go(MATE_IN_ONE, "depth 2").move == "G*5b"


def test_the_windows_launcher_has_windows_line_ends():
    text = (CHECKOUT / "engine.bat").read_bytes()
    assert text.count(b"\n") == text.count(b"\r\n") > 0


@pytest.mark.skipif(sys.platform != "linux", reason="the package is Debian's")
def test_a_python_without_ensurepip_names_the_package_and_the_retry_works(project, tmp_path, monkeypatch):
    shutil.rmtree(project.root / ".venv")
    # As Debian's does, it fails once the new folder has its link to Python.
    (tmp_path / "sitecustomize.py").write_text("import venv; venv.EnvBuilder._setup_pip = lambda *_: exit(1)")
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path))
        assert project.run("setup") == (1, "")
    assert "python3-venv" in project.stderr.splitlines()[-1]
    assert (project.root / ".venv" / "bin" / "python").exists()
    assert project.run() == (7, ".venv\nusi\n")
