import sys

import pytest

from engine.tools.solve import main

MATE_IN_THREE = "3sks3/9/4+P4/9/9/8B/9/9/9 b S2rb4gs4n4l17p 1"
PROBLEMS = f"# 詰将棋\n{MATE_IN_THREE}\nstartpos // none\n"


def solve(capsys, *arguments):
    return main([*map(str, arguments), "--hash", "4"]), *capsys.readouterr()


def test_a_position_in_either_notation(capsys):
    assert solve(capsys, MATE_IN_THREE, "--shortest")[:2] == (0, "mate in 3: 1f5b+ 4a5b S*4b\n")
    assert "▲５二角成" in solve(capsys, *MATE_IN_THREE.split(), "--japanese")[1]


@pytest.mark.parametrize(
    "raw",
    [
        PROBLEMS.encode("utf-8-sig"),
        PROBLEMS.replace("\n", "\r\n").encode("cp932"),
        PROBLEMS.replace("\n", " \t\n ").replace(" b ", "  b ").encode() + b"\n\n",
    ],
)
def test_a_file_reads_the_same_however_it_is_saved(capsys, tmp_path, raw):
    (tmp_path / "problems").write_bytes(raw)
    status, out, _ = solve(capsys, tmp_path / "problems")
    assert (status, out) == (0, "line 2: mate in 3: 1f5b+ 4a5b S*4b\nline 3: no mate\n")


def test_a_bad_problem_is_named_and_the_rest_are_solved(capsys, tmp_path):
    (tmp_path / "problems").write_text(f"\n9/9 b - 1\n{MATE_IN_THREE}\n")
    status, out, err = solve(capsys, tmp_path / "problems")
    assert (status, out.startswith("line 3: mate in 3"), "error: line 2: " in err) == (1, True, True)


def test_a_missing_file(capsys, tmp_path):
    status, _, err = solve(capsys, tmp_path / "nothing")
    assert (status, "nothing: No such file" in err) == (1, True)


def test_several_files_and_positions(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.sfen", "b.sfen"):
        (tmp_path / name).write_text("startpos moves 7g7f resign")
    answers = "a.sfen, line 1: no mate\nb.sfen, line 1: no mate\nposition 3: mate in 3: 1f5b+ 4a5b S*4b\n"
    assert solve(capsys, "a.sfen", "b.sfen", MATE_IN_THREE)[:2] == (0, answers)
    assert solve(capsys, "startpos", MATE_IN_THREE)[1].count("position") == 2


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a sparse file")
def test_a_huge_file_is_refused_by_its_size(capsys, tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(8 << 30)
    status, _, err = solve(capsys, tmp_path / "huge")
    assert (status, "larger than the limit of 256 MB" in err) == (1, True)
