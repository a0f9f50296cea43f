import pytest

from cython_ext import Handcrafted
from engine.cli import main
from engine.tools.learning.games import self_play
from engine.tools.learning.records import GameWriter
from searchers.policy import load_policy


def test_it_learns_a_policy_from_self_play(tmp_path, capsys):
    with GameWriter(tmp_path / "games", pytest.fail) as writer:
        self_play(writer, Handcrafted(), 3000, 100, 1, "policy", lambda: None)
    assert main(["train-policy", str(tmp_path / "games"), "--out", str(tmp_path / "new")]) == 0
    assert f"Wrote {tmp_path / 'new'}" in capsys.readouterr().out
    load_policy(tmp_path / "new")
    assert len(set((tmp_path / "new").read_bytes()[16:-4])) > 10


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
