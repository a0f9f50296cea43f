"""The settings that someone brings from YaneuraOu."""

import pytest
from sane_networks import sane_network
from support import bestmoves, errors, legal_moves

from cython_ext import NetworkError, Position, load_network
from engine import Engine
from engine.core.evaluations import EvaluationSource

SHAPE = "kp_32x2_8_32"
# One more move of the king repeats the position.
SHUFFLE = "startpos moves 5i5h 5a5b 5h5i 5b5a 5i5h 5a5b 5h5i 5b5a 5i5h 5a5b 5h5i"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "評価 関数").mkdir()
    (folder / "nn.bin").write_bytes(sane_network(SHAPE))
    return folder


@pytest.mark.parametrize(
    "text",
    [
        b"FV_SCALE 24",
        b"\xef\xbb\xbfFV_SCALE=24\r\n",
        b"// FV_SCALE 3\nThreads 4\n  fv_scale = 24 \n",
        "FV_SCALE 24\r\n".encode("utf-16"),
        "# 水匠\nFV_SCALE 24\n".encode("cp932"),
        b"option name FV_SCALE type spin default 24 min 1 max 128",
    ],
)
def test_eval_options_sets_fv_scale_unless_the_user_has(folder, text):
    (folder / "eval_options.txt").write_bytes(text)
    assert EvaluationSource(str(folder)).open().fv_scale == 24
    assert EvaluationSource(str(folder / "nn.bin")).open().fv_scale == 24
    assert EvaluationSource(EvalDir=str(folder), FV_SCALE=20).open().fv_scale == 20


def test_a_bad_fv_scale_in_eval_options_is_named_with_its_line(folder):
    (folder / "eval_options.txt").write_text("\nFV_SCALE high\n")
    with pytest.raises(NetworkError, match=r"eval_options\.txt.*2.*high"):
        EvaluationSource(str(folder)).open()


def test_eval_dir_names_the_network_unless_eval_file_does(folder):
    (folder / "other.bin").write_bytes(sane_network("ka2_32x2_8_32"))
    assert str(EvaluationSource(EvalDir=str(folder)).open().architecture) == SHAPE
    assert EvaluationSource("other.bin", str(folder)).open().architecture.features == "ka2"
    assert EvaluationSource("handcrafted", str(folder)).name == "handcrafted"


def test_naming_the_architecture_loads_the_network_that_was_refused_for_lack_of_it(gui, folder):
    (folder / "nn.bin").write_bytes(sane_network("SFNN_ka2_32_7_32_k3k3", ""))
    before = gui.ask("eval")[-1]
    (error,) = errors(gui.ask(f"setoption name EvalDir value {folder}"))
    assert "set EvalArchitecture" in error
    assert gui.ask("eval")[-1] == before
    said = gui.ask("setoption name EvalArchitecture value YANEURAOU_ENGINE_SFNN_ka2_32_7_32_k3k3")
    assert not errors(said)
    network = load_network(folder, architecture="SFNN_ka2_32_7_32_k3k3")
    assert gui.ask("eval")[-1] == f"eval = {network.evaluator().raw(Position())}"


@pytest.mark.parametrize("searcher", ["alphabeta", "minimax"])
def test_a_draw_is_worth_the_draw_value_of_the_side_that_is_played(searcher):
    options = {"USI_Hash": 4, "EvalFile": "handcrafted", "Searcher": searcher, "DrawValueBlack": -900}
    with Engine(options, plugins=False) as engine:
        engine.configure(DrawValueWhite=700)
        result = engine.analyse(SHUFFLE, depth=1)
        assert (str(result.move), result.lines[0].score) == ("5b5a", 700)
        engine.configure(DrawValueWhite=-700)
        assert str(engine.analyse(SHUFFLE, depth=1).move) != "5b5a"


def test_pv_interval_keeps_back_all_lines_but_the_last(gui):
    gui.configure({"PvInterval": 100_000_000})
    assert sum(" pv " in line for line in gui.go("startpos", "movetime 300").lines) == 1


def test_a_search_is_not_told_to_end_before_the_minimum_thinking_time():
    with Engine(USI_Hash=4, MinimumThinkingTime=520, USI_OwnBook=False, plugins=False) as engine:
        assert engine.analyse(Position(), btime=2000, wtime=2000).statistics.seconds >= 0.39


def test_stochastic_ponder_searches_the_opponents_position_and_then_its_own(launch):
    source = """
        from searchers import Line, Searcher
        class Witness(Searcher):
            name, seen = "witness", []
            def search(self, thread):
                self.seen.append(str(len(thread.root_pos.moves)))
                thread.report(Line(thread.root_moves[:1], int("".join(self.seen))))
    """
    gui = launch({"witness": source}).start(Searcher="witness", Stochastic_Ponder="true")
    gui.send("position startpos moves 7g7f 3c3d", "go ponder btime 0 wtime 0 byoyomi 5000")
    assert " score cp 12 " in gui.until("info depth")[-1]
    gui.send("ponderhit")
    assert bestmoves(gui.until("bestmove"))[0] in legal_moves("startpos moves 7g7f 3c3d")
