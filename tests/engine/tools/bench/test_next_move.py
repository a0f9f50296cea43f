import subprocess
import sys

from engine.system.paths import CHECKOUT

MATE_IN_ONE = "position sfen 4k4/9/4P4/9/9/9/9/9/4K4 b G 1 moves "


def test_the_benchmark_names_the_problems_that_are_missed(tmp_path):
    (tmp_path / "1.usi").write_text(MATE_IN_ONE + "G*5b")
    (tmp_path / "2.usi").write_text(MATE_IN_ONE + "G*1i")
    command = [sys.executable, "-m", "examples.benchmarks.next_move", tmp_path, "--movetime", "50"]
    assert subprocess.check_output(command, cwd=CHECKOUT, text=True) == "Kodachi: 1 of 2 solved; missed [2]\n"
