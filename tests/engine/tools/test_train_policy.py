import operator

import pytest

from cython_ext import Handcrafted
from engine.cli import main
from engine.tools.learning.games import self_play
from engine.tools.learning.records import GameWriter
from searchers.policy import load_policy
from searchers.policy.files import SHIPPED, read_weights


def test_it_learns_a_policy_from_self_play(tmp_path, capsys):
    with GameWriter(tmp_path / "games", pytest.fail) as writer:
        self_play(writer, Handcrafted(), 3000, 100, 1, "policy", lambda: None)
    assert main(["train-policy", str(tmp_path / "games"), "--out", str(tmp_path / "new")]) == 0
    assert f"Wrote {tmp_path / 'new'}" in capsys.readouterr().out
    load_policy(tmp_path / "new")
    assert len(set((tmp_path / "new").read_bytes()[16:-4])) > 10
    assert (
        main(["train-policy", str(tmp_path / "games"), "--out", str(tmp_path / "on"), "--start-from", str(SHIPPED)])
        == 0
    )
    new, on, shipped = (read_weights(path) for path in (tmp_path / "new", tmp_path / "on", SHIPPED))
    assert 0 < sum(map(operator.ne, on, shipped)) < sum(map(operator.ne, new, shipped))


@pytest.mark.parametrize("start", ["absent", "text"])
def test_a_bad_policy_to_start_from_is_refused_by_name(tmp_path, monkeypatch, capsys, start):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_text("This is no policy.")
    assert main(["train-policy", "games", "--start-from", start]) == 1
    [error] = capsys.readouterr().err.splitlines()
    assert start in error


@pytest.mark.parametrize(
    ("games", "out", "cause"),
    [("absent", "new", "absent"), ("text", "new", "text"), ("text", "no/new", "no folder"), ("text", ".", "a folder")],
)
def test_bad_input_gets_one_error_that_names_the_cause(tmp_path, monkeypatch, capsys, games, out, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_text("These are not games.")
    assert main(["train-policy", games, "--out", out]) == 1
    [error] = capsys.readouterr().err.splitlines()
    assert cause in error
    assert not (tmp_path / "new").exists()
