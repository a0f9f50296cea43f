"""The whole command, on a small network that knows nothing, so that it soon learns a better one."""

import contextlib
import os
import random
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

from cython_ext import load_network
from cython_ext.nnue import files
from engine.system.paths import CHECKOUT
from engine.tools import learn
from engine.tools.learn.folder import Folder, read_shipped_log
from engine.tools.learn.log import OPEN, PROMOTED, Log, Run, digest, read_log
from engine.tools.learn.log import Test as Result
from engine.tools.learn.replay import is_quick
from engine.tools.learning.records import read_records

# At idle priority a test would starve on a busy machine. The small batches make a small run learn.
START = """
import contextlib, sys
from engine import cli
from engine.tools.learn import command, online, schedule
from engine.tools.learning import gate
command.idle_priority = contextlib.nullcontext
online.SETTINGS = online.SETTINGS._replace(batch_size=256, learning_rate=0.003)
schedule.LEAST_TO_ANNEAL = 10_000
gate.NODES, gate.SPRT = 20, gate.Sprt(0, 60)
sys.exit(cli.main(["learn", *sys.argv[1:]]))
"""
SMALL = ["--positions", "20000", "--test-minutes", "0.05", "--games", "400", "--threads", "2"]


def ignorant_network(seed):
    rng = np.random.default_rng(seed)
    parts = (np.full(32, 60), rng.integers(-3, 4, 32 * 4612), rng.integers(-8, 9, 64))
    return files.network_bytes(32, 600, b"".join(part.astype("<i2").tobytes() for part in parts) + bytes(4))


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    (tmp_path / "checkout").mkdir()
    monkeypatch.setattr(files, "SHIPPED", tmp_path / "checkout" / "kodachi.knet")
    files.SHIPPED.write_bytes(ignorant_network(0))
    return files.SHIPPED


@pytest.fixture
def start(shipped, tmp_path):
    pytest.importorskip("torch")
    with contextlib.ExitStack() as stack:

        def start(*flags, prefix=(), nodes=("--nodes", "20")):
            source = f"import pathlib, cython_ext.nnue.files as f; f.SHIPPED = pathlib.Path({str(shipped)!r})\n{START}"
            command = [*prefix, sys.executable, "-B", "-c", source, tmp_path / "run", *SMALL, *nodes, *flags]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            learner = stack.enter_context(subprocess.Popen(command, cwd=CHECKOUT, text=True, **pipes))
            stack.callback(learner.kill)
            return learner

        yield start


def read_until(learner, words):
    for line in learner.stdout:
        if words in line:
            return line
    pytest.fail(f"it ended without {words!r}: {learner.stderr.read()}")


def kill(learner):
    learner.kill()
    return learner.communicate()[1].strip()


def test_it_promotes_ships_and_goes_on_from_an_empty_folder(start, shipped, tmp_path):
    folder, networks = Folder(tmp_path / "run"), [shipped.read_bytes()]
    for _ in range(2):
        learner = start("--minutes", "4")
        read_until(learner, "Annealing on")
        read_until(learner, "; promoted")
        read_until(learner, "loss")
        assert not kill(learner)
        assert folder.start.read_bytes() == networks[-1]
        assert folder.plot.read_bytes().startswith(b"\x89PNG")
        networks.append(folder.best.read_bytes())
        assert learn.main([str(folder.path), "--ship"]) == 0
        assert shipped.read_bytes() == networks[-1]
        shutil.rmtree(folder.path)
    log = read_shipped_log()
    assert log.ancestors(digest(networks[2])) >= set(map(digest, networks[:2]))
    assert [run.core_seconds > 0 and run.positions > 0 for run in log.runs] == [True, True]


def test_deeper_nodes_are_kept_and_the_gate_plays_at_them(start, tmp_path):
    learner = start("--minutes", "4", "--nodes", "130", "--games", "2", "--test-minutes", "0")
    assert "at 130 nodes" in read_until(learner, "against best.knet")
    assert not kill(learner)
    assert read_log(Folder(tmp_path / "run").log).runs[-1].nodes == 130


def test_a_deep_line_tests_at_its_nodes_and_plays_quick_games_between(start, shipped, tmp_path):
    Log([Run(nodes=1000)]).write(shipped.with_suffix(".jsonl"))
    learner = start("--minutes", "4", "--games", "2", nodes=())
    assert "on 0 positions" in read_until(learner, "Fine-tuning")
    assert "at 1000 nodes" in read_until(learner, "against best.knet")
    fine_tuning = read_until(learner, "Fine-tuning")
    assert not kill(learner)
    paths = sorted((tmp_path / "run").rglob("*.kgames"), key=lambda path: path.name)
    full = [path for path in paths if not is_quick(path, 1000)]
    games = [record.game for path in full for record in read_records(path, pytest.fail)]
    assert full != paths and f"on {games[0].length + games[1].length:,} positions" in fine_tuning


def test_it_goes_on_after_kills(start, tmp_path):
    folder, rng, positions = Folder(tmp_path / "run"), random.Random(1), [0]
    for _ in range(3):
        learner = start("--minutes", "4")
        read_until(learner, "loss")
        time.sleep(rng.random())  # so that the kill falls anywhere
        assert not kill(learner)
        load_network(folder.best)
        assert all(list(read_records(path, pytest.fail)) for path in folder.path.rglob("*.kgames"))
        positions.append(read_log(folder.log).runs[-1].positions)
    assert positions == sorted(set(positions))


def test_it_pauses_keeps_others_out_and_ends_on_time(start, tmp_path, capsys):
    folder = tmp_path / "run"
    learner = start("--minutes", "4")
    read_until(learner, "Learning in")
    assert learn.main([str(folder)]) == 1
    assert capsys.readouterr().err == f"kodachi learn: error: another learner is running in {folder}\n"
    for flag, answer in (("--pause", "Paused"), ("--resume", "Resumed")):
        assert learn.main([str(folder), flag]) == 0
        read_until(learner, answer)
    read_until(learner, "loss")
    kill(learner)
    (folder / "training.checkpoint").write_bytes(b"junk")
    learner = start("--minutes", "0.2")
    (error,) = learner.communicate(timeout=100)[1].strip().splitlines()
    assert learner.returncode == 0
    assert "training.checkpoint is not a checkpoint" in error


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a limit on the size of files")
def test_a_full_disk_gets_one_error(start, shipped, tmp_path):
    learner = start("--minutes", "4", prefix=["sh", "-c", 'ulimit -f 1000; exec "$@"', "sh"])
    (error,) = learner.communicate(timeout=250)[1].strip().splitlines()
    assert learner.returncode == 1
    assert error.endswith("File too large")
    assert (tmp_path / "run" / "best.knet").read_bytes() == shipped.read_bytes()
    assert not list(tmp_path.rglob("*.draft"))


@pytest.mark.parametrize(("verdict", "seed", "tests"), [(PROMOTED, 1, 1), (OPEN, 0, 1)])
def test_a_kill_between_the_log_and_the_network_loses_no_promotion(shipped, tmp_path, verdict, seed, tests):
    folder = Folder(tmp_path / "run")
    with folder.opened(shipped) as log:
        folder.candidate.write_bytes(ignorant_network(1))
        log.runs[-1].tests.append(Result(verdict=verdict, candidate=digest(ignorant_network(1))))
        log.write(folder.log)
        (folder.path / ".best.knet.1.draft").touch()
    with folder.opened(shipped) as log:
        assert (folder.best.read_bytes(), len(log.runs[-1].tests)) == (ignorant_network(seed), tests)
    assert not list(tmp_path.rglob("*.draft"))


def test_a_network_of_another_line_must_win_first_and_its_hours_count_once(shipped, tmp_path):
    folder = Folder(tmp_path)
    folder.best.write_bytes(ignorant_network(1))
    Log([Run(core_seconds=3600)]).write(folder.log)
    for _ in range(2):
        assert learn.main([str(tmp_path), "--ship", "--games", "2", "--threads", "1"]) == 0
    assert shipped.read_bytes() == ignorant_network(0)
    first, match = read_shipped_log().runs
    assert (first.core_seconds, [test.games for test in match.tests]) == (3600, [2])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("file", "file is not a folder"),
        ("run --start-from file", "neither a Kodachi network"),
        ("run --pool missing", "there is no such folder"),
        ("run --ship", "not a learner's folder"),
        ("run --pause", "not a learner's folder"),
        ("run", "setup train"),
    ],
)
def test_bad_arguments_get_one_line(shipped, tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    monkeypatch.setattr("engine.tools.learn.command.idle_priority", contextlib.nullcontext)
    (tmp_path / "file").write_text("my notes")
    assert learn.main(arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_the_shipped_log_knows_the_shipped_network():
    log, network = read_shipped_log(), digest(files.SHIPPED.read_bytes())
    assert bool(log.ancestors(network)) == any(test.verdict == PROMOTED for _, test in log.finished_tests())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the idle policy")
def test_threads_inherit_the_idle_priority():
    source = (
        "import os, threading; from engine.system.priority import idle_priority\n"
        "with idle_priority(): threading.Thread(target=lambda: print(os.sched_getscheduler(0), os.nice(0))).start()"
    )
    said = subprocess.check_output([sys.executable, "-c", source], cwd=CHECKOUT, input="", text=True)
    assert said.split() == [str(os.SCHED_IDLE), "19"]
