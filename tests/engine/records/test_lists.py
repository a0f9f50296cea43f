import pytest
from support import MATED, MATSURI

from cython_ext import Rules
from engine.records.lists import read_openings, read_problems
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
    with pytest.raises(TextError, match="holds no openings"):
        read(tmp_path, "# nothing\n")


def test_problems_keep_their_line_numbers_and_lose_their_comments(tmp_path):
    path = tmp_path / "problems.txt"
    path.write_text("# 詰将棋\n// none\nstartpos// first\n\nnonsense# second\n", encoding="cp932")
    assert [(line.number, line.text) for line in read_problems(path)] == [(3, "startpos"), (5, "nonsense")]
    path.write_text("# nothing\n")
    with pytest.raises(TextError, match="holds no problem"):
        read_problems(path)
