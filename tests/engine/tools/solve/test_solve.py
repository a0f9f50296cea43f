import json
import sys

import pytest
from sample_records import HISSHI_DIAGRAM, KIF_PROBLEM
from support import needs_mpi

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
    assert (status, out.startswith("line 3: mate in 3"), "problems, line 2: " in err) == (1, True, True)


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


def solved(capsys, *arguments):
    return [json.loads(line) for line in solve(capsys, *arguments, "--json")[1].splitlines()]


def test_the_shared_problems_have_their_composers_lengths(capsys, shared_data):
    answers = solved(capsys, shared_data / "problems" / "tsume")
    assert [(len(each["moves"]), each["shortest"], each["holds"]) for each in answers] == [
        (plies, True, True) for plies in (1, 3) for _ in range(10)
    ]


def test_futile_interpositions_count_only_if_asked(capsys):
    problem = "8k/7pp/9/9/9/9/9/9/R8 b 3p 1"
    assert solve(capsys, problem)[1:] == ("mate in 1: 9i9a+\n", "")
    assert solve(capsys, problem, "--shorten", "0")[2] == "  not proven shortest\n"
    assert len(solved(capsys, problem, "--count-futile")[0]["moves"]) > 1


def test_cooks(capsys):
    [sound] = solved(capsys, MATE_IN_THREE, "--cooks")
    assert (sound["cooks"], sound["all_cooks"]) == ([], True)
    [cooked] = solved(capsys, "6B2/5pk1b/7P1/5R3/9/9/9/9/9 b Gr3g4s4n4l16p 1", "--cooks", "--seconds", "1")
    assert cooked["cooks"] and all(cook["move"] != cooked["moves"][cook["ply"] - 1] for cook in cooked["cooks"])


def test_hisshi_a_mate_and_neither(capsys):
    answers = solved(capsys, "--hisshi", "7k1/9/5S3/6+P2/9/9/9/9/9 b - 1", MATE_IN_THREE, "startpos")
    assert [(each["status"], len(each["moves"])) for each in answers] == [("hisshi", 3), ("mate", 3), ("none", 0)]
    assert answers[0]["threats"] == 2
    assert solve(capsys, "--hisshi", "7k1/9/5S3/6+P2/9/9/9/9/9 b - 1", "--threats", "1")[1] == "no hisshi\n"


@pytest.mark.parametrize(
    ("moves", "verdict"),
    [
        ("▲2三銀 △1三玉 ▲3四銀成", "holds"),
        ("▲2三銀 △1三玉 ▲9九金", "does not hold: move 3 does not threaten mate"),
        ("▲2三銀", "does not hold: after move 1 the defender has"),
    ],
)
def test_a_recorded_hisshi_is_judged(capsys, tmp_path, moves, verdict):
    (tmp_path / "a.kifu").write_text(HISSHI_DIAGRAM + moves, "utf-8")
    [answer] = solved(capsys, "--hisshi", tmp_path / "a.kifu")
    assert (answer["holds"], answer["recorded"][: len(verdict)]) == (verdict == "holds", verdict)


@pytest.mark.parametrize("flag", ["--count-futile", "--hisshi"])
def test_a_recorded_mate_is_judged_under_any_flag(capsys, tmp_path, flag):
    (tmp_path / "a.kifu").write_text(KIF_PROBLEM, "utf-8")
    assert solved(capsys, flag, tmp_path / "a.kifu")[0]["holds"] is True


HELPMATES = ["4k4/9/9/9/9/9/9/9/9 b RG 1", "4k4/9/9/9/9/9/9/9/9 b R 1"]


@pytest.mark.parametrize("ranks", [1, pytest.param(3, marks=needs_mpi)])
def test_helpmates(capsys, monkeypatch, ranks):
    if ranks == 1:
        monkeypatch.setitem(sys.modules, "mpi4py", None)
    answers = solved(capsys, "--helpmate", *HELPMATES, "--ranks", ranks)
    assert [(each["status"], len(each["moves"])) for each in answers] == [("helpmate", 3), ("none", 0)]
    [late] = solved(capsys, "--helpmate", "9/9/9/9/4k4/9/9/9/9 b RBnp 1", "--ranks", ranks, "--seconds", 0.001)
    assert late["status"] == "timeout"


@needs_mpi
def test_a_solve_that_loses_a_rank_says_so(capsys, monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os\nif '1' in (os.environ.get('PMI_RANK'), os.environ.get('PMIX_RANK')):\n"
        "    import searchers.tds.loop\n    searchers.tds.loop.RankLoop.serve = lambda self: os._exit(9)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    [answer] = solved(capsys, "--helpmate", HELPMATES[1], "--ranks", 2)
    assert (answer["status"], answer["error"]) == ("error", "a rank has died")
