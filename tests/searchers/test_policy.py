"""The policy that orders alpha-beta's quiet moves: its file, its learning, and what the shipped one knows."""

import struct
import subprocess
import sys
from os import environ

import pytest

from cython_ext import Move, Position, load_network
from engine.system.paths import CHECKOUT
from engine.tools.learning._imitation import Imitator
from engine.tools.learning.games import self_play
from engine.tools.learning.records import GameWriter
from searchers import Limits, analyse
from searchers.alphabeta._policy import SHIPPED, load_policy, policy_bytes

SEVEN_G_SEVEN_F = struct.pack("<Hh", 60 << 7 | 59, 0)


@pytest.fixture(autouse=True)
def shipped_again():
    yield
    load_policy(SHIPPED)


def first_choice(position):
    """A search that stops after one move gives the first in its order."""
    return analyse(position, Limits(nodes=2)).move


@pytest.mark.parametrize(
    ("sfen", "fork"),
    [("4k4/1r1b5/9/9/9/9/9/9/4K4 b N 1", "N*7d"), ("4k4/9/9/9/9/9/9/5B1R1/4K4 w n 1", "N*3f")],
)
def test_the_shipped_policy_tries_a_fork_first(sfen, fork):
    assert first_choice(Position(sfen)) == Move(fork)


def test_the_search_takes_up_what_was_learned(tmp_path):
    imitator = Imitator()
    for _ in range(30):
        imitator.learn_game(Position(), struct.pack("<Hh", 8 << 7 | 7, 0), 0.05)
    assert (imitator.positions, imitator.hits) == (30, 29)
    assert first_choice(Position()) != Move("1i1h")
    (tmp_path / "policy").write_bytes(policy_bytes(imitator.rounded()))
    load_policy(tmp_path / "policy")
    assert first_choice(Position()) == Move("1i1h")


def test_random_moves_are_not_learned_and_illegal_ones_are_refused():
    imitator = Imitator()
    imitator.learn_game(Position(), struct.pack("<Hh", 60 << 7 | 59, 32002), 0.05)
    assert imitator.positions == 0
    with pytest.raises(ValueError, match="illegal move"):
        imitator.learn_game(Position(), 2 * SEVEN_G_SEVEN_F, 0.05)


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: data[:99] + b"\x80" + data[100:], bytes.lower])
def test_a_damaged_file_is_refused_by_name(tmp_path, damage):
    (tmp_path / "broken").write_bytes(damage(SHIPPED.read_bytes()))
    with pytest.raises(ValueError, match="broken is corrupt"):
        load_policy(tmp_path / "broken")


@pytest.mark.parametrize("content", [None, b"KODACHIP"])
def test_the_engine_plays_on_when_the_shipped_file_is_missing_or_damaged(launch, tmp_path, content):
    stand_in = tmp_path / SHIPPED.name
    if content:
        stand_in.write_bytes(content)
    script = (
        "from pathlib import Path; read = Path.read_bytes;"
        f"Path.read_bytes = lambda path: read(Path({str(stand_in)!r}) if path.name == {SHIPPED.name!r} else path);"
        "from engine.cli import main; main()"
    )
    gui = launch(command=[sys.executable, "-c", script]).start()
    [error] = [line for line in gui.greeting if line.startswith("info string error")]
    assert SHIPPED.name in error
    assert gui.go("startpos", "depth 6").last("depth") == 6


def test_the_script_learns_a_policy_from_self_play(tmp_path):
    with GameWriter(tmp_path / "games", pytest.fail) as writer:
        self_play(writer, load_network(), 3000, 100, 1, "policy", lambda: None)
    script = [sys.executable, CHECKOUT / "examples" / "tuning" / "policy.py", "games", "--out", "new"]
    subprocess.run(script, cwd=tmp_path, env={**environ, "PYTHONPATH": str(CHECKOUT)}, check=True)
    load_policy(tmp_path / "new")
    assert len(set((tmp_path / "new").read_bytes()[16:-4])) > 10
