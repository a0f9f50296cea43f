import pytest
from sample_records import CSA, GAME, KI2, KIF_PROBLEM, PROBLEM
from support import MATED, MATSURI

from cython_ext import Rules
from engine.records.openings import PLIES_OF_A_GAME, read_openings
from engine.system.textfile import TextError


def read(tmp_path, text):
    path = tmp_path / "openings.txt"
    path.write_text(text, encoding="utf-16")
    return read_openings(path, Rules())


def test_lines_are_read_as_people_write_them(tmp_path):
    text = f"# 定跡\n\nposition  startpos\tmoves 7g7f  # 角道\n{MATSURI.removeprefix('sfen ')}\nstartpos moves\n"
    assert read(tmp_path, text) == ["startpos moves 7g7f", MATSURI, "startpos"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("startpos moves 7g7f 7g7f", "illegal move 7g7f"),
        ("startpos 7g7f", "is not `startpos"),
        ("hello", "'hello' is not"),
        ("sfen 9/9 b - 1", "9 ranks"),
        ("startpos moves pass", "a pass"),
        (MATED, "already over"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    with pytest.raises(TextError, match=f"openings.txt, line 3: .*{cause}"):
        read(tmp_path, f"startpos\n\n{line}\n")


def test_a_file_of_comments_is_refused(tmp_path):
    with pytest.raises(TextError, match="holds no record"):
        read(tmp_path, "# nothing\n")


def test_a_folder_gives_every_variation_and_names_its_bad_files(tmp_path):
    for name, text in {"a.ki2": KI2, "b.csa": CSA.replace("3122GI", "3122KI"), "c.kif": KIF_PROBLEM}.items():
        (tmp_path / name).write_text(text, "cp932")
    faults = []
    *lines, problem = read_openings(tmp_path, Rules(), None, faults.append)
    assert [line.split()[-1] for line in lines] == [GAME[-1], "8b2b", "8c8d", "8b3b"]
    assert problem == f"sfen {PROBLEM}"
    assert len(faults) == 1 and "b.csa, line 14: illegal move" in faults[0]
    assert read_openings(tmp_path / "a.ki2", Rules(), 2) == ["startpos moves 7g7f 3c3d"]


@pytest.mark.parametrize(("end", "plies"), [("%TORYO", PLIES_OF_A_GAME), ("%CHUDAN", 36), ("", 36)])
def test_only_a_finished_game_is_cut(tmp_path, end, plies):
    pawns = [f"+{file}7{file}6FU\n-{file}3{file}4FU\n" for file in range(1, 10)]
    rooks = ["+2838HI\n-8272HI\n", "+3848HI\n-7262HI\n", "+4858HI\n-6252HI\n", "+5868HI\n-5242HI\n"]
    others = ["+1918KY\n-1112KY\n", "+9998KY\n-9192KY\n", "+5958OU\n-5152OU\n", "+3938GI\n-7172GI\n"]
    [opening] = read(tmp_path, "".join(["PI\n+\n", *pawns, *rooks, *others, "+2937KE\n-8173KE\n", end]))
    assert len(opening.split()[2:]) == plies
