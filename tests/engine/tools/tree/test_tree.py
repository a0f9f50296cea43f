import json
import re

import pytest
from sample_records import CSA, KIF, KIF_PROBLEM
from support import MATE_IN_ONE, MATED, NO_SUCH_FILE

from cython_ext import Handcrafted, Move, Position
from engine.core import search_task
from engine.tools.tree import main
from engine.tools.tree.page import NamedTree, page
from searchers.tree import PRESETS, Branch, Growth, Mix, grow


@pytest.fixture
def out(tmp_path):
    return tmp_path / "trees.html"


@pytest.fixture
def draw(out):
    return lambda *arguments: main(["--eval", "handcrafted", "--out", str(out), *arguments])


def data_of(html):
    return json.loads(re.search(r'id="data">(.*?)</script>', html)[1])


def flattened(branch, ply=0):
    yield ply, str(branch.move or ""), branch.visits
    for child in branch.children:
        yield from flattened(child, ply + 1)


def test_the_page_holds_every_preset_as_it_grew(draw, out):
    assert draw("--simulations", "60", "--branches", "40", "--seed", "3") == 0
    trees = data_of(out.read_text("utf-8"))["trees"]
    assert [tree["name"] for tree in trees] == list(PRESETS)
    for tree in trees:
        growth = grow(Position(), tree["name"], simulations=60, seed=3, evaluation=Handcrafted(), branches=40)
        assert [(ply, move, visits) for ply, move, _, visits, *_ in tree["rows"]] == list(flattened(growth.root))
        assert (tree["size"], tree["depth"]) == (growth.nodes, growth.depth)


def test_the_start_has_its_hands_its_turn_and_its_last_move(draw, out):
    assert draw("bestfirst", "--movetime", "20", "--position", "startpos moves 7g7f 3c3d 8h2b+") == 0
    data = data_of(out.read_text("utf-8"))
    start = data["start"]
    assert (start["pieces"]["2b"], start["hands"], start["turn"]) == ("+B", [{"B": 1}, {}], 1)
    assert start["lastMove"] == "8h2b+"
    assert data["trees"][0]["rows"][1][2] in ("同銀", "同飛")


def test_a_mate_is_proven(draw, out):
    assert draw("uct-minimax", "--position", MATE_IN_ONE) == 0
    _, move, name, _, value, proven = data_of(out.read_text("utf-8"))["trees"][0]["rows"][1]
    assert (move, name, value, proven) == ("G*5b", "５二金打", 1, 1)


def test_options_change_the_mix_and_a_label_stays_text(draw, out):
    label = "<!--<script>$data & 木"
    assert draw(f"{label}=uct-eval,treebackup=minimax", "uct-minimax", "--simulations", "50") == 0
    html = out.read_text("utf-8")
    mixed, preset = data_of(html)["trees"]
    assert mixed["name"] == label
    assert mixed["parts"]["backup"] == "minimax"
    assert mixed["rows"][0][3] == preset["rows"][0][3]
    assert html.count("<script") == 2
    assert re.findall(r'(?:src|href)="(.*?)"|url\(|@import', html) == ["data:,"]


def test_a_line_too_deep_for_recursion_is_drawn():
    branch = ()
    for move in reversed(["5i5h", "5a5b", "5h5i", "5b5a"] * 400):
        branch = (Branch(Move(move), 1, 0.5, False, branch),)
    growth = Growth(Branch(None, 1, 0.5, False, branch), 1, 1, 1600, 0)
    [tree] = data_of(page(Position(), [NamedTree("deep", Mix(), growth)], "", 1))["trees"]
    assert tree["rows"][-1][:2] == [1600, "5b5a"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["alphabeta"], "no tree searcher 'alphabeta'"),
        (["uct,Threads=2"], "no tree option Threads"),
        (["uct,TreeBackup=best"], "TreeBackup is one of"),
        (["uct,TreeBackup=minimax"], "makes no sense"),
        (["--position", "startpos moves 7g7e"], "illegal move 7g7e"),
        (["--position", MATED], "already over"),
        (["--position", "gone.kif"], f"gone.kif: {NO_SUCH_FILE}"),
        (["--ply", "1"], "has 0 moves, fewer than --ply 1"),
        (["--eval", "missing.knet"], "missing.knet"),
        (["--out", "no/such/folder.html"], "a folder that exists"),
    ],
)
def test_bad_input_is_named_and_the_old_page_is_kept(draw, out, capsys, arguments, cause):
    out.write_text("old")
    assert draw(*arguments) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert out.read_text() == "old"


def test_a_folder_of_records_gives_a_page_for_each_that_can_be_read(draw, out, tmp_path, capsys):
    (folder := tmp_path / "records").mkdir()
    for name, text in {"a.kif": KIF, "b.csa": CSA.replace("3122GI", "3122KI"), "c.kif": KIF_PROBLEM}.items():
        (folder / name).write_text(text, "cp932")
    assert draw("bestfirst", "--simulations", "5", "--position", str(folder)) == 1
    assert "b.csa, line 14" in capsys.readouterr().err
    starts = {path.name: data_of(path.read_text("utf-8"))["start"] for path in tmp_path.glob("*.html")}
    assert {name: start["lastMove"] for name, start in starts.items()} == {"trees-1.html": "4e3d", "trees-3.html": ""}
    assert draw("bestfirst", str(folder / "a.kif"), "--simulations", "5", "--ply", "2") == 0
    assert data_of(out.read_text("utf-8"))["start"]["lastMove"] == "3c3d"


def test_a_hook_that_hangs_is_named(draw, tmp_path, monkeypatch, capsys):
    (tmp_path / "stuck.py").write_text(
        "import time\nfrom searchers.tree import Mix, TreeSearcher\n"
        "def sleeper(*_): time.sleep(60)\n"
        "class Stuck(TreeSearcher): name, mix = 'stuck', Mix(leaf=sleeper)\n"
    )
    monkeypatch.setenv("KODACHI_PLUGINS", str(tmp_path))
    monkeypatch.setattr(search_task, "_STALL_SECONDS", 0.2)
    assert draw("stuck") == 1
    assert "the leaf hook sleeper has not returned" in capsys.readouterr().err


def test_the_page_replaces_no_record(draw, out):
    out.write_text(KIF, "utf-8")
    assert (draw("uct"), out.read_text("utf-8")) == (1, KIF)
