"""All that a release has made public still works. `released` holds the list, and that release's example plug-ins."""

import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from os import environ
from pathlib import Path

import public_surface
import pytest
from support import errors, legal_moves

from engine.system.paths import CHECKOUT

RELEASED = Path(__file__).with_name("released")
SURFACE = json.loads((RELEASED / "surface.json").read_text())


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch, tmp_path):
    monkeypatch.chdir(CHECKOUT)
    monkeypatch.setenv("KODACHI_PLUGINS", str(tmp_path))


def test_python_names_keep_their_parameters():
    now = public_surface.python_names()
    for name, parameters in SURFACE["python"].items():
        assert now[name][: len(parameters)] == parameters, name
        assert all("=" in added or "*" in added for added in now[name][len(parameters) :]), name


def test_commands_keep_their_flags_and_defaults():
    assert dict(SURFACE["flags"].items() - public_surface.flags().items()) == {}


def test_options_keep_their_defaults_and_values():
    now = public_surface.options()
    for name, declaration in SURFACE["options"].items():
        (old_head, *old_choices), (head, *choices) = (text.split(" var ") for text in (declaration, now[name]))
        # A spin's range may grow upward.
        (head, _, most), (old_head, _, old_most) = (text.partition(" max ") for text in (head, old_head))
        assert head == old_head and int(most or 0) >= int(old_most or 0), name
        assert {*old_choices} <= {*choices}, name


def test_the_pxd_files_keep_their_names_members_and_arguments():
    assert len({name.partition(":")[0] for name in SURFACE["cython"]}) >= 18
    assert dict(SURFACE["cython"].items() - public_surface.cython_names(with_cimported=True).items()) == {}


def test_the_released_plug_ins_build_and_play(launch, tmp_path):
    """The Cython one also cimports every released name."""
    folder = shutil.copytree(RELEASED / "cython_plugin", tmp_path / "cython_plugin")
    names = defaultdict(list)
    for module, name in re.findall(r"(?m)^(.*):(\w+)$", "\n".join(SURFACE["cython"])):
        names[module].append(name)
    with (folder / "squeeze.pyx").open("a") as source:
        source.writelines(f"from {module} cimport {', '.join(each)}\n" for module, each in names.items())
    build = [sys.executable, "setup.py", "-q", "build_ext", "--inplace"]
    subprocess.run(build, cwd=folder, env={**environ, "PYTHONPATH": str(CHECKOUT), "CFLAGS": "-O0"}, check=True)
    plug_ins = {
        "greedy": (RELEASED / "greedy.py").read_text(),
        "compiled": "import squeeze\nclass Compiled(squeeze.Squeeze):\n    name = 'compiled'\n",
    }
    gui = launch(plug_ins, PYTHONPATH=str(folder))
    for searcher in plug_ins:
        answer = gui.start(Searcher=searcher).go("startpos", "nodes 1000")
        assert answer.move in legal_moves("startpos")
        assert not errors(gui.greeting + gui.setup_lines + answer.lines)
