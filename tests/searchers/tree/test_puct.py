"""`puct`, with our own policy and network, a Python function, or a model file."""

import subprocess
import sys
from dataclasses import replace
from os import environ

import numpy as np
import pytest
from support import MATE_IN_ONE, errors, legal_moves

from cython_ext import Move, Position, move_label, write_planes
from engine import Engine
from engine.system.paths import CHECKOUT
from searchers.policy.files import WEIGHT_COUNT, policy_bytes
from searchers.tree import PRESETS, HookError, PGame, Player, TreeSearcher, alphabeta, grow, load_model, play_match

EDGE_PAWN = move_label("9g9f", 0)


def flat(features1, features2):
    return np.zeros((len(features1), 2187), np.float32), np.full(len(features1), 0.5)


def likes_the_edge_pawn(features1, features2):
    policy, value = flat(features1, features2)
    policy[:, EDGE_PAWN] = 5
    return policy, value


def mix(network=flat, **parts):
    return replace(PRESETS["puct"], network=network, **parts)


def test_one_call_takes_a_batch_of_different_leaves():
    calls = []

    def network(features1, features2):
        calls.append(features1.copy())
        return flat(features1, features2)

    growth = grow(Position(), mix(network, batch=64), simulations=1000, megabytes=16)
    root = np.empty((62, 9, 9), np.float32)
    write_planes(Position(), root, np.empty((57, 9, 9), np.float32))
    assert np.array_equal(calls[0], [root])
    assert max(map(len, calls)) == 64 and len(calls) < 30
    assert sum(child.visits for child in growth.root.children) == growth.simulations == 1000
    assert len({row.tobytes() for row in calls[-2]}) > 0.9 * len(calls[-2])


def test_it_follows_the_policy_and_finds_a_mate():
    assert str(grow(Position(), mix(likes_the_edge_pawn), simulations=100, megabytes=4).move) == "9g9f"
    growth = grow(Position(MATE_IN_ONE[5:]), mix(), simulations=1000, megabytes=4)
    assert (str(growth.move), growth.root.proven) == ("G*5b", True)


@pytest.mark.parametrize("parts", [{"noise": 0.9, "noise_alpha": 0.05}, {"move_temperature": 5}])
def test_noise_and_a_temperature_vary_the_move_by_the_seed(parts):
    def moves(**parts):
        chosen = mix(likes_the_edge_pawn, c=5, **parts)
        return [grow(Position(), chosen, simulations=200, seed=seed, megabytes=2).move for seed in range(8)]

    assert len({*moves()}) == 1 < len({*moves(**parts)}) and moves(**parts) == moves(**parts)


def test_the_tree_is_kept_for_the_next_move():
    player, position = Player(mix(likes_the_edge_pawn), simulations=300, megabytes=8), Position()
    position.push(player(position))
    assert sum(player.visits.values()) == 300
    player(position)
    assert sum(player.visits.values()) > 400


@pytest.mark.parametrize("threads", [1, 3])
def test_an_engine_gives_its_visits(threads):
    class Mine(TreeSearcher):
        name = "mine"

    Mine.mix, messages = mix(likes_the_edge_pawn), []
    options = {"Searcher": Mine, "Threads": threads, "USI_Hash": 8, "TreeShowVisits": True}
    with Engine(options, on_message=messages.append, plugins=False) as engine:
        result = engine.analyse("startpos", nodes=2000)
        assert (result.errors, next(iter(engine.searcher.visits))) == ((), Move("9g9f"))
    assert messages[-1].text.startswith("visits 9g9f ")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda policy, value: policy, "not a pair"),
        (lambda policy, value: (policy[:, :5], value), r"shape \(1, 5\), not \(1, 2187\)"),
        (lambda policy, value: (policy, value * np.nan), "the value nan"),
        (lambda policy, value: (policy * np.nan, value), "the logit nan"),
    ],
)
def test_a_wrong_answer_of_the_network_is_named(change, words):
    with pytest.raises(HookError, match=f"the network <lambda> returned .*{words}"):
        grow(Position(), mix(lambda *planes: change(*flat(*planes))), simulations=10, megabytes=2)


def write_model(path, planes=62):
    onnx = pytest.importorskip("onnx")
    pytest.importorskip("onnxruntime")
    bias = ", ".join(str(9.0 * (label == EDGE_PAWN)) for label in range(2187))
    text = f"""<ir_version: 8, opset_import: ["": 13]>
    model (float[N, {planes}, 9, 9] input1, float[N, 57, 9, 9] input2) => (float[N, 2187] policy, float[N, 1] value)
    <float[2187] bias = {{{bias}}}> {{
        flat = Flatten(input2)
        mean = ReduceMean<axes = [1]>(flat)
        policy = Add(mean, bias)
        value = Sigmoid(mean)
    }}"""
    onnx.save(onnx.parser.parse_model(text), path)
    return path


def test_policyfile_takes_a_model(launch, tmp_path):
    gui = launch().start(Searcher="puct", PolicyFile=write_model(tmp_path / "model.onnx"))
    answer = gui.go("startpos", "nodes 300")
    assert (answer.move, errors(gui.setup_lines + answer.lines)) == ("9g9f", [])
    [error] = errors(gui.ask(f"setoption name PolicyFile value {write_model(tmp_path / 'other.onnx', 40)}"))
    assert "input1 (N, 40, 9, 9) and input2 (N, 57, 9, 9)" in error
    assert gui.go("startpos", "nodes 300").move == "9g9f"
    (tmp_path / "text.onnx").write_text("no model")
    with pytest.raises(ValueError, match=r"cannot load the model .*text\.onnx"):
        load_model(tmp_path / "text.onnx")


def test_policyfile_takes_a_policy(tmp_path):
    (tmp_path / "flat.kpolicy").write_bytes(policy_bytes(bytes(WEIGHT_COUNT)))
    nodes = []
    for name in ("shipped", str(tmp_path / "flat.kpolicy"), "shipped"):
        with Engine(PolicyFile=name, USI_Hash=2, plugins=False) as engine:
            result = engine.analyse("startpos", depth=6)
        nodes.append(result.nodes)
        assert str(result.move) in legal_moves("startpos")
    assert nodes[0] == nodes[2] != nodes[1]
    with pytest.raises(ValueError, match="no file"):
        Engine(PolicyFile=str(tmp_path / "nothing"), plugins=False)


class Nim:
    def __init__(self, stones):
        self.heaps = [stones]

    def moves(self):
        return range(1, min(3, self.heaps[-1]) + 1)

    def play(self, move):
        self.heaps.append(self.heaps[-1] - move)

    def undo(self):
        self.heaps.pop()

    def outcome(self):
        return None if self.heaps[-1] else 0

    def key(self):
        return self.heaps[-1]

    def value(self):
        return 0.5


def test_other_games_take_alphabeta_puct_and_a_match():
    assert alphabeta(Nim(14), 14) == (2, 1)
    game = PGame(3, 6, seed=2, planted=True)
    assert alphabeta(game, 6).move == game.planted_move()
    assert grow(Nim(14), "puct", simulations=3000, megabytes=2).move == 2
    game = Nim(21)
    score = play_match(game, lambda game: game.heaps[-1] % 4 or 1, lambda game: 1, 20)
    assert (score, score.elo() > 400, game.heaps) == ((20, 0, 0), True, [21])
    with pytest.raises(ValueError, match="the second player returned 7"):
        play_match(game, lambda game: 1, lambda game: 7, 2)


def test_the_toy_alphazero_learns():
    pytest.importorskip("torch")
    command = [sys.executable, CHECKOUT / "examples" / "alphazero.py", "--rounds", "1", "--games", "60"]
    said = subprocess.check_output(command, env={**environ, "PYTHONPATH": str(CHECKOUT)}, text=True)
    assert int(said.partition("+")[2].split()[0]) > 40
