import pytest
from support import MATED, MATSURI

from cython_ext import Color, Rules
from engine.records.positions import read_position
from engine.system.textfile import TextError
from engine.tools.match.openings import DrawnOpenings, read_openings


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


def test_drawn_openings_are_different_quiet_and_repeatable():
    drawn = DrawnOpenings(3)
    positions = [read_position(drawn.get(number), Rules()) for number in range(50)]
    assert len({position.key for position in positions}) == 50
    assert not any(position.hand(side) or position.in_check() for position in positions for side in Color)
    assert DrawnOpenings(3).get(7) == drawn.get(7) != DrawnOpenings(4).get(7)
