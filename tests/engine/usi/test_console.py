import re
import subprocess

import pytest
from support import MATSURI, legal_moves

from engine.system.paths import CHECKOUT, KODACHI


def test_d_ends_with_the_sfen(gui):
    lines = gui.ask(f"position {MATSURI}", "d")
    assert len(lines) > 9
    assert lines[-1] == MATSURI


def test_moves_lists_the_legal_moves(gui):
    (line,) = gui.ask(f"position {MATSURI}", "moves")
    assert set(line.split()) == legal_moves(MATSURI)


def test_eval_is_for_the_side_to_move(gui):
    lines = gui.ask(*(f"position sfen 4k4/9/9/9/9/9/9/9/4K4 {side} R 1\neval" for side in "bw"))
    black, white = (int(re.fullmatch(r"eval = (-?\d+)", line)[1]) for line in lines)
    assert black > 0 > white


@pytest.mark.parametrize(("depth", "leaves"), [(0, 1), (1, 30), (3, 25470), (5, 19861490)])
def test_perft(gui, depth, leaves):
    assert gui.ask(f"go perft {depth}")[-1] == f"Nodes searched: {leaves}"


def test_stop_ends_a_long_perft(gui):
    assert gui.ask("go perft 64", "stop") == ["info string perft was stopped"]


def test_a_script_gets_its_answers_in_order_before_quit(launch):
    gui = launch()
    gui.send("go perft 4", "eval", "help", "isready", "quit")
    assert re.search(r"(?s)Nodes searched: 719731\neval = .*go perft N.*\nreadyok$", "\n".join(gui.end_input()))


def test_an_unknown_subcommand_is_refused():
    result = subprocess.run([*KODACHI, "frobnicate"], cwd=CHECKOUT, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert "no command 'frobnicate'" in result.stderr
