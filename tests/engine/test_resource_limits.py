"""A machine that is short of something: a stream, disk space, the right to write, or memory."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import MATE_IN_ONE, bestmoves, errors

from engine.system.paths import CHECKOUT, KODACHI

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's limits and devices")
GAME = f"isready\nposition {MATE_IN_ONE}\ngo depth 2\n"
TOOLS = {
    "match": "match random random --games 2 --nodes 1 --out {folder}/match",
    "selfplay": "selfplay {folder}/games --positions 3000 --nodes 10 --threads 1",
    "tree": "tree bestfirst --simulations 50 --out {folder}/tree.html",
}


def in_shell(line, arguments="", text=""):
    """Runs Kodachi where the line says `"$@"`."""
    command = ["sh", "-c", f"unset PYTHONUNBUFFERED; {line}", "sh", *KODACHI, *arguments.split()]
    return subprocess.run(command, cwd=CHECKOUT, input=text, capture_output=True, text=True, timeout=120)


@linux_only
@pytest.mark.parametrize("redirection", [">&-", ">/dev/full", "<&-", "<&- >&- 2>&-"])
def test_without_a_gui_to_talk_to_it_exits_quietly(redirection):
    run = in_shell(f'exec "$@" {redirection}', text=GAME)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")


@linux_only
@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_it_plays_without_stderr(redirection):
    assert bestmoves(in_shell(f'exec "$@" {redirection}', text=GAME).stdout.splitlines()) == ["G*5b"]


@linux_only
@pytest.mark.parametrize("arguments", ["--help", f"solve {MATE_IN_ONE}", "bench --only search --depth 1"])
@pytest.mark.parametrize("ending", ["| true", ">/dev/full", ">&-"])
def test_a_tool_whose_output_is_lost_says_one_line_at_most(arguments, ending):
    complaint = in_shell(f'"$@" {ending}', arguments).stderr.strip().splitlines()
    assert len(complaint) == (ending == ">/dev/full"), complaint


@linux_only
@pytest.mark.parametrize("tool", TOOLS)
def test_a_full_disk_costs_one_error_and_the_run_can_be_repeated(tool, tmp_path):
    arguments = TOOLS[tool].format(folder=tmp_path)
    run = in_shell('ulimit -f 2; exec "$@"', arguments)
    assert run.returncode == 1
    assert run.stderr.splitlines()[-1].startswith(f"kodachi {tool}: error: {tmp_path}")
    assert "Traceback" not in run.stderr
    assert not list(tmp_path.rglob("*.draft"))
    assert in_shell('exec "$@"', arguments).returncode == 0


@linux_only
@pytest.mark.parametrize("tool", TOOLS)
def test_a_folder_that_cannot_be_written_is_named(tool):
    # Even root cannot make a file here.
    run = in_shell('exec "$@"', TOOLS[tool].format(folder="/proc/self"))
    (line,) = run.stderr.strip().splitlines()
    assert (run.returncode, "/proc/self" in line) == (1, True)


def test_set_up_in_a_read_only_folder_says_what_to_do(monkeypatch, capsys):
    from engine.install import installer

    def refuse(path, **_):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))

    monkeypatch.setattr(Path, "mkdir", refuse)
    assert installer.set_up([], for_gui=True) == 1
    (error,) = errors(capsys.readouterr().out.splitlines())
    assert "a folder that you can write to" in error


@pytest.mark.parametrize(("searcher", "go"), [("alphabeta", "depth 2"), ("hybrid", "nodes 999"), ("uct", "mate 9000")])
def test_a_hash_larger_than_memory_is_refused_whoever_would_use_it(launch, searcher, go):
    gui = launch().start(Searcher=searcher)
    gui.send("setoption name USI_Hash value 1048576", f"position {MATE_IN_ONE}", f"go {go}")
    lines = gui.until(("bestmove", "checkmate"))
    assert errors(lines) == ["1048576 MB of memory cannot be had; USI_Hash stays 4"]
    assert lines[-1].split()[1] == "G*5b"


@linux_only
@pytest.mark.skipif("LD_PRELOAD" in os.environ, reason="a sanitizer reserves terabytes")
@pytest.mark.parametrize(
    ("searcher", "go"), [("alphabeta", "mate 9000"), ("hybrid", "nodes 999"), ("tds-uct", "depth 1")]
)
def test_a_hash_beyond_the_address_space_goes_back_whoever_would_use_it(searcher, go):
    options = f"setoption name Searcher value {searcher}\nsetoption name USI_Hash value 4\nisready\n"
    text = f"{options}setoption name USI_Hash value 3000\nposition {MATE_IN_ONE}\ngo {go}\n"
    lines = in_shell('ulimit -v 2000000; exec "$@"', text=text).stdout.splitlines()
    assert errors(lines) == ["3000 MB of memory cannot be had; USI_Hash stays 4"]
    assert lines[-1].split()[1] == "G*5b"
