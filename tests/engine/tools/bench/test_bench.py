import re
import shlex
import sys

import pytest

from cython_ext import Position
from engine.system.paths import CHECKOUT
from engine.tools.bench import main, measure
from engine.tools.bench.positions import SEARCH

QUICK = ["--depth", "3", "--movetime", "5", "--rounds", "1", "--threads", "2", "-o", "USI_Hash=2"]


def node_count(text):
    return int(re.search(r"(?m)^Nodes searched: (\d+)$", text)[1])


def test_the_positions_are_all_still_in_play():
    assert len(set(SEARCH)) == 12
    assert all(Position(sfen.removeprefix("sfen ")).outcome() is None for sfen in SEARCH[1:])


def test_the_node_count_is_pinned(capsys):
    """A change that is not meant to alter the search must leave it alone. No shipped network changes it."""
    assert main(["--only", "search", "--depth", "9", "-o", "EvalFile=handcrafted"]) == 0
    assert node_count(capsys.readouterr().out) == 166_218


def test_the_console_and_the_command_count_the_same_nodes(gui, capsys):
    assert main([*QUICK, "--only", "search"]) == 0
    lines = gui.ask(f"bench {' '.join(QUICK)} --only search")
    assert node_count("\n".join(lines)) == node_count(capsys.readouterr().out) > 0


@pytest.mark.skipif(sys.platform == "win32", reason="the peer is a shell script")
def test_every_section_runs_against_a_peer(tmp_path, capsys, monkeypatch):
    peer = tmp_path / "peer"
    peer.write_text(f"#!/bin/sh\ncd {shlex.quote(str(CHECKOUT))}\nexec {shlex.quote(sys.executable)} -m engine\n")
    peer.chmod(0o755)
    monkeypatch.setattr(measure, "PERFT", [("start", "startpos", 3, 25470)])
    assert main([*QUICK, "--against", str(peer), "-p", "USI_Hash=2"]) == 0
    table = capsys.readouterr().out
    for row in ("Perft, start", "Search, 5 ms", "2 threads ", "to usiok", "to readyok", "stop to bestmove"):
        assert re.search(rf"{row}.*(\|\s+[\d,.]+\s*){{3}}\n", table)


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["--against", "absent"], "cannot be started"), (["-o", "Searcher=nobody"], "nobody")]
)
def test_bad_arguments_get_one_error(capsys, arguments, cause):
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
