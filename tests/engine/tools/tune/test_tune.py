import random

import pytest

from engine.system.paths import CHECKOUT
from engine.tools.tune import main, pairs
from engine.tools.tune.constants import TUNING, Constant, read_constants, with_values
from engine.tools.tune.spsa import Spsa

SOURCE = (CHECKOUT / TUNING).read_text("utf-8")


def test_every_constant_with_a_step_is_read():
    assert len(read_constants(SOURCE)) == SOURCE.count("  # +-") > 0


def test_new_values_change_nothing_else():
    source = "cdef enum:\n    FIXED = 3\n    MARGIN = 20  # +-2.5, in points\n"
    assert read_constants(source) == {"MARGIN": (20, 2.5)}
    assert with_values(source, {"MARGIN": -4.4}) == source.replace("20", "-4")


def test_spsa_finds_the_best_values():
    def loss(values):
        return (values[0] - 130) ** 2 / 100 + (values[1] + 5) ** 2

    spsa = Spsa({"A": Constant(100, 10), "B": Constant(0, 1)}, 0.02, random.Random(1))
    for _ in range(2000):
        trial = spsa.perturb()
        spsa.update(trial, (loss(trial.plus) < loss(trial.minus)) - (loss(trial.plus) > loss(trial.minus)))
    assert spsa.values == {"A": pytest.approx(130, abs=5), "B": pytest.approx(-5, abs=1)}


def test_each_side_searches_with_its_own_constants(monkeypatch, tmp_path):
    (tmp_path / "assigner.py").write_text("seen = []\nassign = seen.append\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(pairs, "ASSIGNER", "assigner")
    assert pairs.play_pair([1], [2], "shipped", 1, seed=4) in range(-2, 3)
    seen = __import__("assigner").seen
    assert seen[:24] == [[1]] * 24
    assert abs(seen.count([2]) - seen[seen.index([2]) :].count([1])) <= 3


@pytest.mark.parametrize(
    ("file", "flags", "cause"),
    [
        ("setup.py", [], "holds other files"),
        (TUNING.name, [], "is an earlier result"),
        ("setup.py", ["--network", "missing.knet"], "missing.knet"),
    ],
)
def test_it_refuses_before_it_writes(tmp_path, capsys, file, flags, cause):
    (tmp_path / file).write_text("mine")
    assert main([str(tmp_path), *flags]) == 1
    assert cause in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {file: "mine"}
