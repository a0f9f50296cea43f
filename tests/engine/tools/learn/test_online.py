import pytest

from cython_ext import Handcrafted, Position, load_network
from cython_ext.nnue.files import SHIPPED
from engine.tools.learning.dataset import Dataset
from engine.tools.learning.games import self_play
from engine.tools.learning.records import GameWriter

online = pytest.importorskip("engine.tools.learn.online")

NO_GAMES = Dataset([], pytest.fail)


@pytest.fixture
def dataset(tmp_path):
    with GameWriter(tmp_path / "games", pytest.fail) as writer:
        self_play(writer, Handcrafted(), 3000, 20, 1, "latest", lambda: None)
    return Dataset([tmp_path / "games"], pytest.fail)


def test_fine_tuning_changes_only_the_kinds_weights_and_only_in_a_copy(dataset, tmp_path):
    trainer = online.OnlineTrainer(SHIPPED, tmp_path / "checkpoint", "cpu", pytest.fail)
    before, tuned, after = (
        trainer.fine_tuned(games, lambda: None).state_dict() for games in (NO_GAMES, dataset, NO_GAMES)
    )
    assert [name for name in before if not before[name].equal(tuned[name])] == ["by_kind"]
    assert all(before[name].equal(after[name]) for name in before)


def test_the_latest_network_starts_as_the_best_and_follows_training_across_a_restart(dataset, tmp_path):
    positions = [Position(), *dataset.sample_positions()[:50]]

    def scores(network):
        return list(map(network.evaluator().raw, positions))

    def trainer():
        return online.OnlineTrainer(SHIPPED, tmp_path / "checkpoint", "cpu", pytest.fail)

    first = trainer()
    assert scores(first.latest()) == scores(load_network())
    first.train(dataset, lambda: None, rate_share=1000)
    assert scores(trainer().latest()) == scores(first.latest()) != scores(load_network())


def test_annealing_lowers_the_rate_and_becomes_the_latest_network(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(online, "SETTINGS", online.SETTINGS._replace(batch_size=64))
    trainer, rates = online.OnlineTrainer(SHIPPED, tmp_path / "checkpoint", "cpu", pytest.fail), []
    step = online._step
    monkeypatch.setattr(online, "_step", lambda *arguments: rates.append(arguments[-1]) or step(*arguments))
    trainer.anneal(dataset, lambda: None, rate_share=2)
    assert rates == sorted(rates, reverse=True) and rates[0] == 3.5 and 0 < rates[-1] < 0.5
    saved = online.torch.load(tmp_path / "checkpoint")
    assert saved["steps"] == len(rates) and saved["average"]["by_input"].equal(saved["model"]["by_input"])
