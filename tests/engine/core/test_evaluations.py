import os

from random_networks import Ours, Theirs
from sane_networks import sane_network
from support import bestmoves, errors, legal_moves

from cython_ext import Handcrafted, Position, load_network
from engine.system.paths import CHECKOUT

START = Position()


def score(gui, *lines):
    answer = gui.ask(*lines, "eval")
    return int(answer[-1].removeprefix("eval = ")), errors(answer)


def test_eval_file_chooses_the_evaluation(gui, tmp_path):
    ours, theirs = Ours(), Theirs(half_kp=False)
    folder = tmp_path / "評価 関数"
    folder.mkdir()
    (folder / "nn.bin").write_bytes(theirs.file)
    (folder / "own.bin").write_bytes(ours.file)
    # On Windows no relative path leads to another drive.
    relative = os.path.relpath(folder / "nn.bin", CHECKOUT) if folder.drive == CHECKOUT.drive else folder
    for value, expected in [
        ("handcrafted", Handcrafted().evaluator().raw(START)),
        (folder, theirs.score(START)),
        (folder / "own.bin", ours.score(START)),
        ("shipped", load_network().evaluator().raw(START)),
        (relative, theirs.score(START)),
        ("<empty>", load_network().evaluator().raw(START)),
    ]:
        assert score(gui, f"setoption name EvalFile value {value}") == (expected, [])


def test_fv_scale_takes_effect_on_a_loaded_network(gui, tmp_path):
    (tmp_path / "nn.bin").write_bytes(Theirs(half_kp=False).file)
    whole, _ = score(gui, f"setoption name EvalFile value {tmp_path}", "setoption name FV_SCALE value 1")
    assert score(gui, "setoption name FV_SCALE value 24") == (int(whole / 24), [])


def test_a_bad_network_gets_one_error_at_isready_and_changes_nothing(gui, tmp_path):
    (tmp_path / "torn.knet").write_bytes(Ours().file[:-5])
    before, _ = score(gui, "setoption name EvalFile value handcrafted")
    (error,) = errors(gui.ask(f"setoption name EvalFile value {tmp_path / 'torn.knet'}"))
    assert "torn.knet: it is cut short" in error
    assert score(gui) == (before, [])
    gui.send("position startpos", "go depth 2")
    assert bestmoves(gui.until("bestmove"))[0] in legal_moves("startpos")


def test_a_bad_network_at_launch_leaves_the_shipped_one(launch):
    gui = launch().start(EvalFile="nowhere")
    (error,) = errors(gui.setup_lines)
    assert "nowhere: there is no such file" in error
    assert score(gui) == (load_network().evaluator().raw(START), [])


def test_a_plug_in_sees_the_chosen_evaluation(launch):
    source = """
        from searchers import Line, Searcher
        class Judge(Searcher):
            name = "judge"
            def search(self, thread):
                thread.report(Line(thread.root_moves[:1], thread.evaluator.evaluate(thread.root_pos)))
    """
    gui = launch({"judge": source}).start(Searcher="judge")
    gui.send("position startpos", "go depth 1")
    assert f" score cp {load_network().evaluator().evaluate(START)} " in gui.until("bestmove")[-2]


def test_a_change_of_evaluation_forgets_the_old_scores(launch):
    def last_line(gui):
        gui.send("position startpos", "go depth 5")
        return gui.until("bestmove")[-2].split(" score ")[1].split(" nps ")[0]

    used = launch().start()
    last_line(used)
    used.send("setoption name EvalFile value handcrafted")
    assert last_line(used).split()[:2] == last_line(launch().start(EvalFile="handcrafted")).split()[:2]


def test_a_file_that_is_nowhere_is_missed_in_eval_dir(launch, tmp_path):
    (error,) = errors(launch().start(EvalDir=tmp_path / "mistyped", EvalFile="nn.bin").setup_lines)
    assert str(tmp_path / "mistyped" / "nn.bin") in error


def test_a_folder_that_loads_ends_the_reminder_of_a_file_that_did_not(launch, tmp_path):
    (tmp_path / "nn.bin").write_bytes(Theirs(half_kp=False).file)
    gui = launch().start(EvalFile="nowhere")
    gui.configure({"EvalDir": tmp_path})
    assert errors(gui.go("startpos", "nodes 100").lines) == []


def test_clearing_the_architecture_tries_the_network_that_it_kept_out(launch, tmp_path):
    shape, classic = "SFNN_ka2_32_7_32_k3k3", Theirs(half_kp=False)
    for name, content in (("sfnn", sane_network(shape, "no shape")), ("classic", classic.file)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "nn.bin").write_bytes(content)
    gui = launch().start(EvalDir=tmp_path / "sfnn", EvalArchitecture=shape)
    assert "it is no SFNN" in errors(gui.configure({"EvalDir": tmp_path / "classic"}))[0]
    assert score(gui, "setoption name EvalArchitecture value <empty>") == (classic.score(START), [])
