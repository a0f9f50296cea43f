import pytest

from cython_ext import Handcrafted, Position, load_network
from cython_ext.nnue.files import SHIPPED
from engine.tools.learning.dataset import Dataset
from engine.tools.learning.games import self_play
from engine.tools.learning.records import GameWriter

online = pytest.importorskip("engine.tools.learn.online")


def test_the_latest_network_starts_as_the_best_and_follows_training_across_a_restart(tmp_path):
    with GameWriter(tmp_path / "games", pytest.fail) as writer:
        self_play(writer, Handcrafted(), 3000, 20, 1, "latest", lambda: None)
    dataset = Dataset([tmp_path / "games"], pytest.fail)
    positions = [Position(), *dataset.sample_positions()[:50]]

    def scores(network):
        return list(map(network.evaluator().raw, positions))

    def trainer():
        return online.OnlineTrainer(SHIPPED, tmp_path / "checkpoint", "cpu", pytest.fail)

    first = trainer()
    assert scores(first.latest()) == scores(load_network())
    first.train(dataset, lambda: None, rate_share=1000)
    assert scores(trainer().latest()) == scores(first.latest()) != scores(load_network())
