"""`engine.bat`, on Windows or under Wine."""

import os
import shutil
import subprocess
import sys
import venv

import pytest
from support import MATE_IN_ONE, errors

from engine.install import checkout
from engine.system.paths import CHECKOUT

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="engine.bat needs Windows")
needs_set_up = pytest.mark.skipif(not checkout.is_up_to_date(), reason="this checkout was not set up by its launcher")

BATCH = ["cmd", "/c", str(CHECKOUT / "engine.bat")]


@needs_set_up
def test_it_plays_from_another_folder_with_crlf_and_cp932(launch, tmp_path):
    network = tmp_path / "評価 表" / "ソ.knet"  # the second bytes of 表 and ソ are backslashes
    network.parent.mkdir()
    shutil.copy(CHECKOUT / "cython_ext" / "nnue" / "kodachi.knet", network)
    gui = launch(command=BATCH, cwd=tmp_path).start()
    assert not errors(gui.ask(f"setoption name EvalFile value {network}\r".encode("cp932")))
    assert gui.go(f"{MATE_IN_ONE}\r", "byoyomi 1000\r").move == "G*5b"


@needs_set_up
def test_the_engine_ends_when_cmd_is_killed_in_mid_search(launch):
    gui = launch(command=BATCH).start()
    gui.send("position startpos", "go infinite")
    gui.until("info")
    gui.process.kill()
    # Our end of its input stays open. Its output ends only when the last process that holds it has gone.
    assert all(line.startswith("info") for line in gui.rest(30))


@needs_set_up
def test_arguments_and_the_exit_status_pass_through():
    run = subprocess.run([*BATCH, "nothing"], capture_output=True, input=b"")
    assert (run.returncode, b"no command 'nothing'" in run.stderr) == (2, True)


@pytest.mark.parametrize("fault", ["unfinished", "orphaned"])
def test_a_venv_that_cannot_serve_is_passed_over(tmp_path, fault):
    shutil.copy(CHECKOUT / "engine.bat", tmp_path)
    (tmp_path / "engine" / "install").mkdir(parents=True)
    (tmp_path / "engine" / "install" / "launcher.py").write_text("import sys; print(sys.prefix == sys.base_prefix)")
    venv.create(tmp_path / ".venv")
    if fault == "unfinished":
        (tmp_path / ".venv" / "kodachi-unfinished-venv").touch()
    else:
        (tmp_path / ".venv" / "pyvenv.cfg").write_text(f"home = {tmp_path / 'gone'}\n")
    env = {**os.environ, "KODACHI_PYTHON": sys._base_executable}
    run = subprocess.run(["cmd", "/c", "engine.bat"], cwd=tmp_path, env=env, capture_output=True, input=b"")
    assert run.stdout.split()[-1] == b"True"


def test_without_python_it_says_where_to_get_it_and_waits(tmp_path):
    shutil.copy(CHECKOUT / "engine.bat", tmp_path)
    env = {**os.environ, "PATH": str(tmp_path), "KODACHI_PYTHON": "none"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([os.environ["COMSPEC"], "/c", "engine.bat"], cwd=tmp_path, env=env, **pipes) as process:
        assert b"python.org/downloads" in process.stderr.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.communicate(b"\n", 30)
    assert process.returncode == 1
