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


def test_only_quick_games_move_their_offsets_and_a_restart_keeps_them(dataset, tmp_path):
    def offsets_after(quick, full):
        online.OnlineTrainer(SHIPPED, tmp_path / "checkpoint", "cpu", pytest.fail).train(quick, full, lambda: None, 1)
        return online.torch.load(tmp_path / "checkpoint")["quick_offsets"]["output"].tolist()

    assert not any(offsets_after(NO_GAMES, dataset))
    assert any(moved := offsets_after(dataset, NO_GAMES))
    assert offsets_after(NO_GAMES, dataset) == moved


def test_the_latest_network_starts_as_the_best_and_follows_training_across_a_restart(dataset, tmp_path):
    positions = [Position(), *dataset.sample_positions()[:50]]

    def scores(network):
        return list(map(network.evaluator().raw, positions))

    def trainer():
        return online.OnlineTrainer(SHIPPED, tmp_path / "checkpoint", "cpu", pytest.fail)

    first = trainer()
    assert scores(first.latest()) == scores(load_network())
    first.train(NO_GAMES, dataset, lambda: None, rate_share=1000)
    assert scores(trainer().latest()) == scores(first.latest()) != scores(load_network())


def test_annealing_mixes_the_kinds_lowers_the_rate_and_becomes_the_latest_network(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(online, "SETTINGS", online.SETTINGS._replace(batch_size=64))
    trainer, steps = online.OnlineTrainer(SHIPPED, tmp_path / "checkpoint", "cpu", pytest.fail), []
    step = trainer._step
    trainer._step = lambda batch, offsets, rate: steps.append((bool(offsets), rate)) or step(batch, offsets, rate)
    trainer.anneal(dataset, dataset, lambda: None, rate_share=2)
    kinds, rates = zip(*steps, strict=True)
    assert {*kinds[:4]} == {*kinds[-4:]} == {True, False}
    assert [*rates] == sorted(rates, reverse=True) and rates[0] == 3.5 and 0 < rates[-1] < 0.5
    saved = online.torch.load(tmp_path / "checkpoint")
    assert saved["steps"] == len(steps) and saved["average"]["by_input"].equal(saved["model"]["by_input"])
