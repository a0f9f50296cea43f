import random

import pytest

from cython_ext import Position
from engine.system.textfile import TextError, read_lines

TEXT = "# 矢倉\n\n  startpos \t\nend"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932"])
def test_every_way_to_save_gives_the_same_lines(tmp_path, encoding, newline):
    path = tmp_path / "file"
    path.write_bytes(TEXT.replace("\n", newline).encode(encoding))
    assert [(line.number, line.text) for line in read_lines(path)] == [(1, "# 矢倉"), (3, "startpos"), (4, "end")]


def test_joined_files_may_each_bring_a_bom(tmp_path):
    path = tmp_path / "file"
    path.write_bytes("one\n".encode("utf-8-sig") * 2)
    assert [line.text for line in read_lines(path)] == ["one", "one"]


def test_a_file_that_is_no_text_is_named(tmp_path):
    path = tmp_path / "picture"
    path.write_bytes(b"\x89PNG\0\0\0\0\0")
    with pytest.raises(TextError, match="picture is not text"):
        read_lines(path)


def test_a_bom_may_stand_before_cp932(tmp_path):
    (tmp_path / "file").write_bytes("".encode("utf-8-sig") + TEXT.encode("cp932"))
    assert [line.text for line in read_lines(tmp_path / "file")] == ["# 矢倉", "startpos", "end"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932"])
def test_short_lists_with_japanese_comments(tmp_path, encoding):
    rng, position = random.Random(1), Position()
    for _ in range(60):
        position.push(rng.choice(position.legal_moves()))
        lines = [f"# {rng.choice(['矢倉', '①', '髙橋', '上手', '不成', 'ﾃｽﾄ', '表'])}", position.sfen()]
        (tmp_path / "file").write_bytes("\r\n".join(lines).encode(encoding))
        assert [line.text for line in read_lines(tmp_path / "file")][1:] == lines[1:]
