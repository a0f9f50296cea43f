"""Plug-ins, good and bad, seen through the engine."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support import MATE_IN_ONE, bestmoves, errors, eventually, legal_moves, pv_of

from engine.system.paths import CHECKOUT

START_MOVES = legal_moves("startpos")


def plug_in(**hooks):
    """The source of a searcher called `plug`, from the body of each hook."""
    arguments = {"think": ", main", "search": ", thread"}
    methods = [f"    def {hook}(self{arguments.get(hook, '')}):\n        {body}\n" for hook, body in hooks.items()]
    return (
        "import ctypes, itertools, os, sys, time\nfrom cython_ext import Move\nfrom searchers import *\n"
        "calls = itertools.count()\ndef spin():\n    while True: pass\n"
        "class Plug(Searcher):\n    name = 'plug'\n" + "".join(methods)
    )


def searcher_names(greeting):
    (line,) = (line for line in greeting if line.startswith("option name Searcher "))
    return re.findall(r" var (\S+)", line)


def test_the_manuals_plug_ins_play(launch):
    sources = re.findall(r"(?s)```python\n(.*?)```", (CHECKOUT / "docs" / "searchers.md").read_text("utf-8"))
    gui = launch({f"manual{number}": source for number, source in enumerate(sources)}).start(Threads=2)
    for name in ("dice", "sampler"):
        gui.configure({"Searcher": name})
        answer = gui.go("startpos", "nodes 300")
        assert answer.move in START_MOVES
        assert not errors(gui.greeting + answer.lines)


def test_options_are_declared_and_reach_the_searcher_without_isready(launch):
    source = plug_in(clear="self.pick = self.settings['Pick']", think="return Move(self.pick)")
    gui = launch({"plug": source + "    options = [String('Pick', '7g7f')]"}).start(Searcher="plug")
    assert "option name Pick type string default 7g7f" in gui.greeting
    assert gui.go("startpos", "depth 1").move == "7g7f"
    gui.send("setoption name pick value 2g2f")
    assert gui.go("startpos", "depth 1").move == "2g2f"


def test_init_runs_once_and_clear_once_a_game(launch):
    source = plug_in(
        init="self.calls = 100 + next(calls) * 100",
        clear="self.calls += 1",
        think="main.report(Line((main.root_moves[0],), self.calls)); return main.root_moves[0]",
    )
    gui = launch({"plug": source}).start(Searcher="plug")
    assert gui.go("startpos", "depth 1").last("cp") == 101
    gui.send("setoption name MultiPV value 2")
    assert gui.go("startpos", "depth 1").last("cp") == 101
    gui.configure({})
    assert gui.go("startpos", "depth 1").last("cp") == 102
    gui.send("usinewgame")
    assert gui.go("startpos", "depth 1").last("cp") == 103


def test_every_thread_searches_and_is_counted(launch):
    gui = launch({"plug": plug_in(search="thread.count_nodes(10 ** thread.thread_id)")})
    gui.start(Searcher="plug", Threads=4)
    assert gui.go("startpos", "depth 1").last("nodes") == 1111
    gui.send("setoption name Threads value 2")
    assert gui.go("startpos", "depth 1").last("nodes") == 11


def test_a_clock_is_not_risked_on_far_more_threads_than_cores(launch):
    threads = min(1024, 4 * os.cpu_count() + 4)
    gui = launch({"plug": plug_in(search="thread.count_nodes()")}).start(Searcher="plug", Threads=threads)
    assert gui.go("startpos", "depth 1").last("nodes") == threads
    assert 4 <= gui.go("startpos", "byoyomi 60000").last("nodes") <= max(4, 2 * os.cpu_count())


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def (", "SyntaxError"),
        ("import no_such_module", "no_such_module"),
        ("raise SystemExit(3)", "SystemExit"),
        ("raise ValueError('two\\nlines 将')", r"two lines \u5c06"),
        ("input()", "EOFError"),
        ("x = 1", "no Searcher"),
        ("while True: pass", "in time"),
        (plug_in().replace("'plug'", "'random'"), "name random is taken"),
        (plug_in() + "    options = [Spin('Threads', 1, 1, 2)]", "name Threads is taken"),
        (plug_in() + "    options = 5", "not iterable"),
    ],
    ids=range(10),
)
def test_a_plug_in_that_cannot_be_loaded_is_skipped(launch, source, cause):
    good = plug_in(think="return Move('7g7f')").replace("'plug'", "'good'")
    gui = launch({"bad": source, "good": good}, KODACHI_PLUGIN_SECONDS="3").start(Searcher="good")
    (error,) = errors(gui.greeting)
    assert "bad.py" in error
    assert cause in error
    assert gui.go("startpos", "depth 1").move == "7g7f"


@pytest.mark.parametrize(
    ("hooks", "cause"),
    [
        ({"think": "1 / 0"}, "ZeroDivisionError: division by zero (plug.py, line"),
        ({"think": "sys.exit(1)"}, "SystemExit"),
        ({"think": "return self.think(main)"}, "RecursionError"),
        ({"think": "return Move('1a1b')"}, "illegal move 1a1b"),
        ({"think": "return Move('pass')"}, "illegal move pass"),
        ({"think": "return None"}, "NoneType"),
        ({"think": "main.root_moves[0] = Move('1a1b'); return main.root_moves[0]"}, "illegal move"),
        ({"think": "main.root_pos.push('7g7f'); return main.root_pos.legal_moves()[0]"}, "illegal move"),
        ({"think": "main.report('7g7f')"}, "TypeError"),
        ({"search": "assert thread.is_main"}, "AssertionError"),
        ({"init": "1 / 0"}, "ZeroDivisionError"),
        ({"clear": "sys.exit()"}, "SystemExit"),
        ({}, "neither think nor search"),
    ],
    ids=range(13),
)
def test_a_failing_searcher_is_reported_and_a_move_goes_out(launch, hooks, cause):
    gui = launch({"plug": plug_in(**hooks)}).start(Searcher="plug", Threads=2)
    for _ in range(2):
        answer = gui.go("startpos", "byoyomi 60000")
        (error,) = errors(answer.lines)
        assert cause in error
        assert answer.move in START_MOVES
        assert answer.lines[-2].startswith("info depth")


@pytest.mark.parametrize("hang", ["spin()", "time.sleep(1000)"])
@pytest.mark.parametrize("hook", ["think", "search", "init", "clear"])
def test_a_hanging_searcher_costs_no_game(launch, hook, hang):
    gui = launch({"plug": plug_in(**{hook: hang})}).start(Threads=2)
    gui.send("setoption name Searcher value plug")
    lines = []
    for _ in range(3):
        answer = gui.go("startpos", "byoyomi 200", seconds=10)
        assert answer.move in START_MOVES
        lines += answer.lines
    assert set(errors(lines)) == {"searcher plug did not answer in time"}
    gui.configure({"Searcher": "alphabeta"})
    assert gui.go(MATE_IN_ONE, "depth 2").last("mate") == 1
    assert not bestmoves(gui.end_input())


def test_a_busy_loop_is_broken_and_a_fresh_searcher_takes_over(launch, tmp_path):
    ended = tmp_path / "ended"
    think = (
        "if next(calls): return Move('2g2f') if not hasattr(self, 'used') else None\n"
        "        self.used = True; main.report(Line((Move('7g7f'),), 5))\n"
        f"        try: spin()\n        finally: open({str(ended)!r}, 'w').close()"
    )
    gui = launch({"plug": plug_in(think=think)}).start(Searcher="plug")
    gui.send("go infinite")
    gui.until("info depth")
    gui.send("stop")
    assert bestmoves(gui.until("bestmove")) == ["7g7f"]
    assert gui.go("startpos", "depth 1").move == "2g2f"
    assert eventually(ended.exists)


def test_isready_is_answered_when_clear_hangs(launch):
    gui = launch({"plug": plug_in(clear="time.sleep(1000)")}, KODACHI_PLUGIN_SECONDS="2").start(Searcher="plug")
    assert errors(gui.setup_lines) == ["searcher plug did not answer in time"]


def test_end_of_input_ends_a_hung_search_that_has_no_clock(launch):
    gui = launch({"plug": plug_in(think="time.sleep(1000)")}).start(Searcher="plug")
    gui.send("go depth 3")
    assert bestmoves(gui.end_input())[0] in START_MOVES


def test_a_move_stands_although_workers_hang(launch):
    source = plug_in(think="main.start_workers(); return Move('7g7f')", search="time.sleep(1000)")
    assert launch({"plug": source}).start(Searcher="plug", Threads=2).go("startpos", "movetime 500").move == "7g7f"


def test_a_reported_line_is_cut_at_its_first_illegal_move(launch):
    think = "pv = tuple(map(Move, ['7g7f', '7f7e', '3c3d'])); main.report(Line(pv, 9, bound='lower')); return pv[0]"
    answer = launch({"plug": plug_in(think=think)}).start(Searcher="plug").go("startpos", "depth 1")
    assert pv_of(answer.lines[-2]) == ["7g7f"]
    assert "bound" not in answer.lines[-2]
    assert answer.lines[-1] == "bestmove 7g7f"


def test_a_flood_of_reports_is_thinned_out(launch):
    search = "while not thread.should_stop(): thread.report(Line((Move('7g7f'),), next(calls) % 100))"
    answer = launch({"plug": plug_in(search=search)}).start(Searcher="plug").go("startpos", "movetime 500")
    assert len(answer.lines) < 20


def test_info_is_one_info_string_line_before_the_move(launch):
    think = "main.info('two\\nbestmove 1a1b'); main.info(42); return Move('7g7f')"
    lines = launch({"plug": plug_in(think=think)}).start(Searcher="plug").go("startpos", "depth 1").lines
    assert [line for line in lines if not line.startswith("info depth")] == [
        "info string evaluation shipped, book none",
        "info string two bestmove 1a1b",
        "info string 42",
        "bestmove 7g7f",
    ]


def test_info_reaches_the_gui_during_the_search(launch):
    search = "thread.info('thinking')\n        while not thread.should_stop(): time.sleep(0.001)"
    gui = launch({"plug": plug_in(search=search)}).start(Searcher="plug")
    gui.send("go infinite")
    assert gui.until("info string t")[-1] == "info string thinking"


def test_what_a_plug_in_prints_neither_reaches_the_gui_nor_blocks(launch):
    noise = "print('bestmove noise'); os.write(1, b'noise\\n'); sys.stderr.write('noise' * 100000)"
    source = noise.replace("print", "import os, sys; print") + "\n" + plug_in(think=f"{noise}; return Move('7g7f')")
    gui = launch({"plug": source}, stderr=subprocess.PIPE).start(Searcher="plug")
    answer = gui.go("startpos", "depth 1")
    assert answer.move == "7g7f"
    assert "noise" not in "".join(gui.greeting + answer.lines + gui.end_input())
    gui.process.stderr.close()


def test_a_missing_plug_in_folder_is_reported(launch, tmp_path):
    (error,) = errors(launch(KODACHI_PLUGINS=str(tmp_path / "absent")).greet())
    assert "names no folder" in error


def test_the_cython_example_installs_and_is_found_by_its_entry_point(launch, tmp_path):
    source = shutil.copytree(CHECKOUT / "examples" / "cython_plugin", tmp_path / "source")
    site = tmp_path / "site"
    install = ["install", "--quiet", "--no-index", "--no-build-isolation", "--target", site, source]
    env = {**os.environ, "PYTHONPATH": str(CHECKOUT), "CFLAGS": "-O0 -g0"}
    subprocess.run([sys.executable, "-m", "pip", *install], env=env, check=True)
    gui = launch(PYTHONPATH=str(site)).start(Searcher="squeeze")
    assert "squeeze" in searcher_names(gui.greeting)
    answer = gui.go(MATE_IN_ONE, "depth 1")
    assert (answer.move, answer.last("mate")) == ("G*5b", 1)
    assert answer.last("nodes") == len(legal_moves(MATE_IN_ONE))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp932", "utf-16", "utf-16-be", "euc-jp"])
def test_a_plug_in_as_japanese_editors_save_it(launch, tmp_path, encoding):
    lines = [
        "# coding: euc-jp" if encoding == "euc-jp" else "# 最初の手を指す",
        "from searchers import Searcher",
        "class First(Searcher):",
        "    name = f'first{ord(\"表\")}'",
    ]
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins" / "first.py").write_bytes("\r\n".join(lines).encode(encoding))
    assert f"var first{ord('表')}" in "".join(launch().greet())
