"""An evaluation as a plug-in, and a searcher that calls another."""

import textwrap

import pytest
from support import errors, legal_moves, needs_mpi

from cython_ext import Evaluation, Position
from engine import Engine
from engine.tools import selfplay, tree
from engine.tools.learning.records import read_records
from searchers import Limits, Searcher, Subsearcher, analyse

HEADER = "import time\nfrom cython_ext import Evaluation\n"


def plug_in(body):
    return {"mine": f"{HEADER}class Mine(Evaluation):\n name = 'mine'\n def evaluate(self, position):\n  {body}\n"}


# It likes a black lance on 1h, and nothing else.
LANCE = plug_in("return 700 * (position.piece_at('1h') == 'L') * (1 - 2 * position.turn)")


class Lance(Evaluation):
    def evaluate(self, position):
        return 700 * (position.piece_at("1h") == "L") * (1 - 2 * position.turn)


@pytest.mark.parametrize("searcher", ["alphabeta", "minimax", "uct-eval", "bestfirst", "hybrid", "puct"])
def test_every_searcher_follows_it(searcher):
    with Engine(Searcher=searcher, EvalFile=Lance, USI_Hash=4, plugins=False) as engine:
        result = engine.analyse("startpos", nodes=1500, depth=2, searchmoves=["9i9h", "1i1h"])
    assert (str(result.move), result.errors) == ("1i1h", ())
    assert result.score > 300


def test_evalfile_takes_its_name(launch):
    gui = launch(LANCE).start(EvalFile="mine", Threads=2)
    assert gui.ask("position startpos moves 1i1h", "eval") == ["eval = -700"]
    assert gui.go("startpos", "depth 1").move == "1i1h"
    assert "evaluations are mine" in errors(gui.ask("setoption name EvalFile value min"))[0]


@pytest.mark.parametrize("searcher", ["alphabeta", "puct"])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return 1 / 0", "evaluation mine raised ZeroDivisionError"),
        ("return float('nan')", "evaluation mine returned NaN"),
        ("return [1, 2]", "evaluation mine returned [1, 2], not a number"),
        ("time.sleep(60)", "evaluation mine did not answer in time"),
    ],
)
def test_a_fault_gets_one_error_and_a_legal_move(launch, searcher, body, words):
    gui = launch(plug_in(body)).start(EvalFile="mine", Searcher=searcher)
    answer = gui.go("startpos", "movetime 200", 20)
    assert answer.move in legal_moves("startpos")
    assert [words in error for error in errors(gui.setup_lines + answer.lines)] == [True]


def test_analyse_raises_what_it_raises():
    class Broken(Evaluation):
        def evaluate(self, position):
            raise KeyError("mine")

    with pytest.raises(KeyError):
        analyse(Position(), Limits(depth=3), evaluation=Broken())


def test_the_tools_take_its_name(tmp_path, monkeypatch, capsys):
    trees = (
        "from searchers.tree import *\nclass T(TreeSearcher):\n name = 'mytree'\n mix = Mix(leaf=lambda p, t: 0.5)\n"
    )
    for name, source in {**LANCE, "trees": trees, "bad": plug_in("return None")["mine"].replace("mine", "bad")}.items():
        (tmp_path / f"{name}.py").write_text(textwrap.dedent(source))
    monkeypatch.setenv("KODACHI_PLUGINS", str(tmp_path))
    page, play = tmp_path / "page.html", ["--positions", "100", "--nodes", "20", "--threads", "1", "--eval"]
    assert tree.main(["bestfirst", "mytree", "--eval", "mine", "--simulations", "50", "--out", str(page)]) == 0
    assert '"name":"mytree","parts":{"leaf":"<lambda>"'.replace("<", "\\u003c") in page.read_text("utf-8")
    assert selfplay.main([str(tmp_path / "games"), *play, "mine"]) == 0
    assert sum(record.game.length for record in read_records(tmp_path / "games", pytest.fail)) >= 100
    assert selfplay.main([str(tmp_path / "none"), *play, "bad"]) == 1
    assert "evaluation bad returned None" in capsys.readouterr().err
    assert not [*read_records(tmp_path / "none", pytest.fail)]


class Delegator(Searcher):
    name = "delegator"
    inner = Subsearcher("alphabeta", megabytes=1)

    def think(self, main):
        found = self.inner.analyse(main, main.root_pos, Limits(depth=main.limits.depth))
        main.report(*found.lines)
        return found.move


def test_a_plug_in_calls_a_built_in_searcher_within_its_own_limits():
    found = analyse(Position("4k4/9/4P4/9/9/9/9/9/4K4 b G 1"), Limits(depth=3), Delegator)
    assert (str(found.move), found.lines[0].mate) == ("G*5b", 1)
    assert analyse(Position(), Limits(nodes=2000), Delegator).nodes == 2000
    with Engine(Searcher=Delegator, USI_Hash=1, plugins=False) as engine:
        assert engine.analyse("startpos", movetime=50).errors == ()


@needs_mpi
def test_a_fault_on_the_ranks_is_not_said_again_by_the_engine_that_takes_over(launch):
    gui = launch(plug_in("return float('nan')")).start(EvalFile="mine", Searcher="tds-hybrid", Ranks=2, USI_Hash=4)
    answer = gui.go("startpos", "nodes 3000", 60)
    assert ["evaluation mine returned NaN" in error for error in errors(gui.setup_lines + answer.lines)] == [True]
