"""A build for another system says what this one does. `KODACHI_OTHER_BUILD` names a script that starts it."""

import os
import re

import pytest
from output_checker import complaints
from random_networks import Ours, Theirs
from sane_networks import sane_network
from support import MATSURI, errors

from cython_ext import Position
from engine.records.game import Ply
from engine.records.positions import usi_text
from engine.tools.game_loop import play_game
from searchers.registry import Registry

OTHER = os.environ.get("KODACHI_OTHER_BUILD")
pytestmark = pytest.mark.skipif(not OTHER, reason=".ci/arm64 and .ci/wine run it")

MATE_IN_17 = "sfen lr5nl/6k2/6bpp/p1p1S1R2/1P1np2P1/P1P1P3P/3K5/1S3G3/LN5NL b 2G6Pbg2sp 95"
NETWORKS = {"ours": Ours, "halfkp": lambda: Theirs(True), "kp": lambda: Theirs(False)}
SHAPES = ["halfkpe9_32x2_8_32", "ka2_512x2_8_64", "SFNN_ka2_256_15_32_k3k3", "SFNN_halfka2_64_7_64_hand4_progress2"]


@pytest.fixture
def other(launch):
    return launch(command=[OTHER]).start()


def assert_alike(guis, options, commands, last):
    said = []
    for gui in guis:
        assert not errors(gui.configure(options))
        gui.send(*commands)
        said.append([re.sub(r"(time|nps) \d+", "", line) for line in gui.until(last, 300)[-2:]])
    assert said[0] == said[1]


@pytest.mark.parametrize(("position", "depth"), [("startpos", 5), (MATSURI, 3)])
def test_perft(gui, other, position, depth):
    assert_alike((gui, other), {}, [f"position {position}", f"go perft {depth}"], "Nodes searched")


@pytest.mark.parametrize("name", ["shipped", "handcrafted", *NETWORKS])
def test_a_search_with_each_kind_of_network(gui, other, tmp_path, name):
    if name in NETWORKS:
        (tmp_path / name).write_bytes(NETWORKS[name]().file)
        name = tmp_path / name
    assert_alike((gui, other), {"EvalFile": name}, [f"position {MATSURI}", "go nodes 30000"], "bestmove")


@pytest.mark.parametrize("shape", SHAPES)
def test_a_search_with_other_shapes(gui, other, tmp_path, shape):
    (tmp_path / "nn.bin").write_bytes(sane_network(shape))
    options = {"EvalFile": tmp_path / "nn.bin", "EvalArchitecture": shape}
    assert_alike((gui, other), options, [f"position {MATSURI}", "go nodes 10000"], "bestmove")


def test_the_mate_solver(gui, other):
    assert_alike((gui, other), {}, [f"position {MATE_IN_17}", "go mate infinite"], "checkmate")


@pytest.mark.parametrize("searcher", Registry().classes)
def test_each_searcher_on_two_threads(other, searcher):
    other.configure({"Searcher": searcher, "Threads": 2, "MultiPV": 2})
    lines = other.go(MATSURI, "nodes 20000").lines
    assert complaints(MATSURI, lines) + errors(lines) == []


def test_a_game_with_two_threads(other):
    def move(position):
        other.send(f"setoption name Searcher value {('alphabeta', 'hybrid')[position.turn]}")
        answer = other.go(usi_text(position), "nodes 10000")
        assert complaints(usi_text(position), answer.lines) + errors(answer.lines) == []
        return Ply(answer.move)

    other.configure({"Threads": 2})
    assert len(play_game(Position(), move, move, lambda *_: None).plies) > 10


def test_it_ends_when_it_is_killed_in_mid_search(other):
    other.send("go infinite")
    other.until("info depth")
    other.process.kill()
    # Our end of its input stays open. Its output ends only when the last process that holds it has gone.
    assert all(line.startswith("info") for line in other.rest(30))
