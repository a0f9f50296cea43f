"""Ranks on three hosts. `.ci/hosts` makes them, and runs this on the first."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from checked_games import RULES, Player
from support import bestmoves, errors, eventually, legal_moves

from engine.records.positions import read_position
from engine.records.random_openings import RandomOpenings
from engine.system.paths import CHECKOUT, KODACHI
from engine.tools.game_loop import play_game

ON_HOSTS = {"Ranks": 3, "HostFile": os.environ["HOST_FILE"], "USI_Hash": 16}
SEARCHERS = ["tds-alphabeta", "tds-hybrid", "alphabeta", "tds-df-uct"]
HELPMATE = "9/9/9/9/4k4/9/9/9/9 b RBnp 1"


def ranks_on(host):
    pids = subprocess.check_output(["ip", "netns", "pids", f"{os.environ['HOSTS']}-{host}"], text=True).split()
    found = []
    for pid in pids:
        with contextlib.suppress(OSError):
            found += re.findall(rb"^[^\0]*\0-m\0engine.cluster.rank", Path(f"/proc/{pid}/cmdline").read_bytes())
    return len(found)


def no_rank_is_left(seconds=20):
    return eventually(lambda: not any(map(ranks_on, (1, 2, 3))), seconds)


@contextlib.contextmanager
def link_cut(host):
    """No packet passes, and nobody is told."""
    nft = ["ip", "netns", "exec", f"{os.environ['HOSTS']}-switch", "nft"]
    rules = f"iifname port{host} drop; oifname port{host} drop;"
    subprocess.check_call(
        [*nft, f"table bridge cut {{ chain passing {{ type filter hook forward priority 0; {rules} }}; }}"]
    )
    try:
        yield
    finally:
        subprocess.check_call([*nft, "delete table bridge cut"])


def test_twenty_games_end_without_a_forfeit(launch):
    cluster, alone, faults = launch().start(**ON_HOSTS), launch().start(), []
    assert [*map(ranks_on, (1, 2, 3))] == [1, 1, 1]
    for number in range(20):
        options = {"Searcher": SEARCHERS[number // 2 % 4], "SkillLevel": 20, "NetworkDelay": 120}
        players = [
            Player(cluster, options, (0, 0, 150), True, faults),
            Player(alone, {"SkillLevel": 20, "NodesLimit": 300}, (0, 0, 1000), True, faults),
        ]
        start = read_position(RandomOpenings(0).get(number // 2), RULES)
        play_game(start, *players[:: -1 if number % 2 else 1], lambda *_: None)
    assert faults == []
    assert int(re.findall(r"eth0: *(\d+)", Path("/proc/net/dev").read_text())[0]) > 10**7, "the jobs did not use TCP"
    cluster.end_input()
    assert no_rank_is_left()


@pytest.mark.parametrize("searcher", ["tds-alphabeta", "tds-hybrid"])
def test_a_link_is_cut_in_mid_search(launch, searcher):
    gui = launch().start(Searcher=searcher, **ON_HOSTS)
    gui.send("position startpos", "go movetime 4000")
    gui.until("info depth")
    with link_cut(3):
        lines = gui.until("bestmove", 5)
        assert bestmoves(lines)[0] in legal_moves("startpos")
        assert ["rank 2 has stalled" in error for error in errors(lines)] == [True]
        assert no_rank_is_left()
    assert not errors(gui.ask()) and [*map(ranks_on, (1, 2, 3))] == [1, 1, 1]


def test_idle_ranks_stay(launch):
    gui = launch().start(Searcher="tds-hybrid", **ON_HOSTS)
    assert not no_rank_is_left(13) and [*map(ranks_on, (1, 2, 3))] == [1, 1, 1]
    assert not errors(gui.go("startpos", "movetime 100").lines)


def test_a_solve_that_loses_a_rank_says_so():
    command = [*KODACHI, "solve", "--helpmate", *[HELPMATE] * 9, "--ranks=3", f"--host-file={ON_HOSTS['HostFile']}"]
    assert no_rank_is_left()
    with subprocess.Popen(command, cwd=CHECKOUT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as solve:
        assert solve.stdout.readline().startswith("position 1: helpmate in 9")
        with link_cut(2):
            assert solve.stderr.readline() == "kodachi solve: error: position 2: rank 1 has stalled\n"
            solve.send_signal(signal.SIGINT)
            assert solve.stdout.read() == "" and no_rank_is_left()


def test_the_slurm_recipe(tmp_path):
    [recipe] = re.findall(r"(?s)```\n(#!/bin/sh\n#SBATCH.*?)```", (CHECKOUT / "docs" / "cluster.md").read_text("utf-8"))
    script = recipe.replace("ntasks=600", "ntasks=3").replace("movetime 60000", "movetime 3000")
    command = ["sbatch", "--wait", f"--output={tmp_path / 'out'}"]
    with subprocess.Popen(command, cwd=CHECKOUT, stdin=subprocess.PIPE, text=True) as job:
        job.stdin.write(script)
        job.stdin.close()
        assert eventually(lambda: [*map(ranks_on, (1, 2, 3))] == [1, 1, 1])
    lines = (tmp_path / "out").read_text().splitlines()
    assert (job.returncode, errors(lines), len(bestmoves(lines))) == (0, [], 1)
    assert no_rank_is_left()
