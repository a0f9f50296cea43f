import math
import struct

import numpy as np
import pytest
from random_games import varied_positions
from random_networks import Ours

from cython_ext import Position, load_network
from cython_ext.nnue.files import network_bytes
from cython_ext.nnue.network import FEATURE_COUNT, Network
from cython_ext.notation import parse_move
from engine.tools import generation, selfplay, train
from engine.tools.files import write_atomically
from engine.tools.learning._batches import ShuffleBuffer, active_features
from engine.tools.learning.dataset import Dataset, _draw
from engine.tools.learning.records import DataError, Game, GameWriter

SMALL = ["--width", "32", "--epochs", "3", "--batch-size", "256", "--threads", "1", "--device", "cpu"]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    path = tmp_path_factory.mktemp("games") / "games"
    selfplay.main([str(path), "--positions", "20000", "--nodes", "30", "--threads", "1", "--eval", "handcrafted"])
    return path


def test_the_loader_numbers_the_inputs_as_the_engine_does():
    for position in varied_positions(4, 100):
        expected = [sorted(Ours.inputs(position, view)) for view in (position.turn, 1 - position.turn)]
        assert list(map(sorted, active_features(position))) == expected


def test_whole_games_are_held_out_and_each_position_comes_once(games):
    dataset = Dataset([games], pytest.fail)
    held_out, used = ({record.start for _, record, _ in dataset.records(flag, 0)} for flag in (True, False))
    assert held_out
    assert len(held_out | used) == len(held_out) + len(used) == dataset.games
    first, second = (
        np.concatenate([batch.chances for batch, _ in dataset.batches(1000, held_out=False, seed=seed)])
        for seed in (1, 2)
    )
    assert list(first) != list(second)
    assert sorted(first) == sorted(second)
    assert dataset.positions / 4 < len(first) < dataset.positions


def test_an_illegal_game_is_named(tmp_path):
    with GameWriter(tmp_path / "games", pytest.fail) as writer:
        writer.write(Game("", b"\xff\xff\0\0", 0))
    dataset = Dataset([tmp_path / "games"], pytest.fail)
    with pytest.raises(DataError, match="corrupt at byte 12"):
        [list(dataset.batches(10, held_out=flag, seed=0)) for flag in (True, False)]


def test_the_sparse_gradient_is_that_of_the_dense_product(games, torch):
    from engine.tools.learning.model import _SparseProduct

    batch, _ = next(Dataset([games], pytest.fail).batches(50, held_out=False, seed=0))
    dense = torch.zeros(100, FEATURE_COUNT)
    for view in range(100):
        for feature in batch.features[batch.offsets[view] : batch.offsets[view + 1]]:
            dense[view, feature] += 1
    weights, upstream = torch.randn(FEATURE_COUNT, 8, requires_grad=True), torch.randn(100, 8)
    product = _SparseProduct.apply(weights, *map(torch.from_numpy, batch[:4]))
    product.backward(upstream)
    assert torch.allclose(product, dense @ weights, atol=1e-4)
    assert torch.allclose(weights.grad, dense.T @ upstream, atol=1e-4)


def test_a_wider_model_starts_as_the_network_that_it_inherits(torch, tmp_path):
    from cython_ext.nnue import files
    from engine.tools.learning.model import Model

    (tmp_path / "net").write_bytes(Ours(64).file)
    width, scale, body = files.read_weights(tmp_path / "net")
    same, positions = Model(width), [position.copy() for position in varied_positions(2, 40)]
    same.inherit(width, scale, body)
    assert same.export() == Ours(64).file
    wider = Model(width + 32)
    wider.inherit(width, scale, body)
    assert wider.scores(positions) == pytest.approx(same.scores(positions), abs=100)


def test_a_network_without_attack_features_starts_one_that_scores_the_same(torch):
    from engine.tools.learning.model import Model

    old, model = Ours(32, 4612), Model(32)
    model.inherit(32, 600, old.file[24:-4])
    new = Network(32, 600, model.export()[24:-4]).evaluator()
    assert len(model.export()) == len(Ours(32).file)
    assert all(new.raw(position) == old.score(position) for position in varied_positions(2, 40))


def test_a_checkpoint_of_version_1_goes_on(games, tmp_path, torch):
    from engine.tools.learn.online import OnlineTrainer

    best, path, dataset = tmp_path / "best.knet", tmp_path / "checkpoint", Dataset([games], pytest.fail)
    best.write_bytes(Ours(32, 4612).file)
    OnlineTrainer(best, path, "cpu", pytest.fail).train(dataset, lambda: None, 1)
    old = torch.load(path) | {"version": 1}
    for number, (name, rows) in enumerate({"by_input": 4612, "by_kind": 70, "by_region": 1560}.items()):
        moments = old["optimiser"]["state"][number]
        for tensors, key in (
            (old["model"], name),
            (old["average"], name),
            (moments, "exp_avg"),
            (moments, "exp_avg_sq"),
        ):
            tensors[key] = tensors[key][:rows]
    torch.save(old, path)
    trainer = OnlineTrainer(best, path, "cpu", pytest.fail)
    model = trainer._trainer.model
    assert (int(model.kinds[4612:].min()), int(model.regions[4612:].min())) == (70, 1560)
    assert torch.equal(model.by_input[:4612], old["model"]["by_input"])
    assert not model.weights()[4612:].any()
    assert trainer.train(dataset, lambda: None, 1) > 0
    assert torch.load(path)["steps"] == 2 * old["steps"]


def test_training_lowers_the_loss_and_resumes(games, tmp_path, torch, capsys, monkeypatch):
    from engine.tools.learning.training import Training

    arguments = [str(games), "--out", str(tmp_path / "net.knet"), *SMALL]
    run_epoch = Training.run_epoch

    def interrupted(training, on_progress):
        if len(training.epochs) == 2:
            raise KeyboardInterrupt
        return run_epoch(training, on_progress)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Training, "run_epoch", interrupted)
        train.main(arguments)
    assert not (tmp_path / "net.knet").exists()
    assert train.main(arguments) == 0
    losses = [float(line.split()[3][:-1]) for line in capsys.readouterr().out.splitlines() if line.startswith("epoch")]
    assert len(losses) == 3
    assert 0 < losses[2] < losses[0] * 0.8 < math.inf
    assert sorted(path.name for path in tmp_path.iterdir()) == ["net.checkpoint", "net.knet", "net.loss.png"]


def test_a_tiny_generation_ends_in_a_network_that_the_engine_loads(tmp_path, torch, launch):
    sizes = ["--positions", "8000", "--nodes", "30", "--games", "4", "--match-nodes", "30"]
    assert generation.main([str(tmp_path / "run"), "--eval", "handcrafted", *sizes, *SMALL]) == 0
    assert (tmp_path / "run" / "001.result").read_text().startswith("Generation 1: ")
    network = tmp_path / "run" / "001.knet"
    assert ("not kept" in (tmp_path / "run" / "001.result").read_text()) != (tmp_path / "run" / "best.knet").exists()
    gui = launch().start(EvalFile=network)
    assert gui.ask("eval") == [f"eval = {load_network(network).evaluator().raw(Position())}"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing", "there is no such file"),
        ("{games} --out {games}", "would be overwritten"),
        ("{games} --out no/where.knet", "a folder that exists"),
        ("{games} --start-from {games}", "neither a Kodachi network"),
    ],
)
def test_bad_arguments_get_one_line(games, torch, capsys, monkeypatch, tmp_path, arguments, cause):
    monkeypatch.chdir(tmp_path)
    assert train.main([word.format(games=games) for word in arguments.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_without_the_extra_it_names_the_command(games, capsys, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    assert train.main([str(games)]) == 1
    assert "setup train" in capsys.readouterr().err


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_bytes(b"old")
    with pytest.raises(ZeroDivisionError):
        write_atomically(tmp_path / "file", b"new", lambda _: 1 / 0)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("file", b"old")]


@pytest.mark.parametrize("turn", "bw")
def test_td_lambda_blends_each_ply_with_the_next_and_at_last_the_result(turn):
    moves = ["5i5h", "5a5b"] if turn == "b" else ["5a5b", "5i5h"]
    plies = struct.pack("<HhHh", parse_move(moves[0]), 600, parse_move(moves[1]), 0)
    buffer = ShuffleBuffer(2, 0, 0.75)
    buffer.add_game(Position(f"4k4/9/9/9/9/9/9/9/4K4 {turn} -"), plies, 1 if turn == "b" else -1, 0, 1)
    second = 0.25 * 0.5 + 0.75 * 0  # the side that moved first won
    first = 0.25 / (1 + math.exp(-1)) + 0.75 * (1 - second)
    assert sorted(_draw(buffer, 2).chances) == pytest.approx([second, first])


def test_a_checkpoint_is_not_resumed_once_its_start_has_changed(games, tmp_path, torch, capsys):
    start = tmp_path / "start.knet"
    arguments = [str(games), "--out", str(tmp_path / "net.knet"), "--start-from", str(start), *SMALL, "--epochs", "1"]
    resumed = []
    for weight in (1, 1, 2):
        start.write_bytes(network_bytes(32, 600, struct.pack("<h", weight) * 32 * (4612 + 3) + bytes(4)))
        assert train.main(arguments) == 0
        resumed.append("Going on from" in capsys.readouterr().out)
    assert resumed == [False, True, False]
