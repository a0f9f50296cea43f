import random

import cshogi
import pytest
import shogi.KIF
from cshogi import KIF
from sample_records import CSA, KIF_PROBLEM
from sample_records import KIF as WHOLE_KIF
from support import MATSURI

from cython_ext import Position, Rules
from engine.records import read_records
from engine.records.game import GameRecord, Ply, Result
from engine.records.kif import encode_kif, encode_record
from engine.records.positions import first_position, read_position

TWO_PIECES = "sfen lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"
NAMES = ("<b>木立</b>", "手合割\uff1a角落ち")
RESIGNED = Result(1, "resignation")


def record(folder, opening="startpos", plies=0, result=RESIGNED, names=NAMES):
    position, rng, played = read_position(opening, Rules()), random.Random(5), []
    while len(played) < plies and not position.outcome():
        position.push(move := rng.choice(position.legal_moves()))
        played.append(Ply(str(move), 61_500, 40))
    suffix, content = encode_kif(GameRecord(opening, played, result), names)
    path = folder / f"game{suffix}"
    path.write_bytes(content)
    return str(path), position


@pytest.mark.parametrize("opening", ["startpos moves 7g7f 3c3d 8h2b+ 3a2b", TWO_PIECES])
def test_both_libraries_read_back_the_start_the_names_and_the_moves(tmp_path, opening):
    path, position = record(tmp_path, opening, 300)
    game = (first_position(position).sfen(), list(NAMES), [str(move) for move in position.moves])
    first, [second] = KIF.Parser.parse_file(path), shogi.KIF.Parser.parse_file(path)
    assert (first.sfen, first.names, [cshogi.move_to_usi(move) for move in first.moves]) == game
    assert (second["sfen"], second["names"], second["moves"]) == game
    assert first.times[10] == 61
    assert set(first.comments[10:12]) == {"評価値=40", "評価値=-40"}


@pytest.mark.parametrize("opening", [MATSURI, "sfen 4k4/9/9/9/9/9/9/+L+N+S+B+R4/4K4 b 10P2g 1"])
def test_any_other_start_is_a_diagram(tmp_path, opening):
    # cshogi reads no diagrams.
    path, position = record(tmp_path, opening, 6)
    [read] = shogi.KIF.Parser.parse_file(path)
    assert Position(read["sfen"]).sfen() == first_position(position).sfen()
    assert read["moves"] == [str(move) for move in position.moves]


@pytest.mark.parametrize(
    ("result", "word", "winner"),
    [
        (Result(0, "checkmate"), "詰み", cshogi.WHITE_WIN),
        (Result(0, "adjudication"), "投了", cshogi.WHITE_WIN),
        (Result(0, "out of time"), "切れ負け", cshogi.WHITE_WIN),
        (Result(0, "illegal move", "'bestmove x'"), "反則負け", cshogi.WHITE_WIN),
        (Result(1, "perpetual check"), "反則勝ち", cshogi.BLACK_WIN),
        (Result(1, "declaration"), "入玉勝ち", cshogi.BLACK_WIN),
        (Result(0.5, "repetition"), "千日手", cshogi.DRAW),
        (Result(0.5, "move limit"), "持将棋", cshogi.DRAW),
    ],
)
def test_the_end_is_told_from_the_side_to_move(tmp_path, result, word, winner):
    path, _ = record(tmp_path, plies=2, result=result)
    assert f"   3 {word}" in (tmp_path / "game.kif").read_text("cp932")
    assert KIF.Parser.parse_file(path).win == winner


def test_a_name_outside_shift_jis_makes_a_kifu(tmp_path):
    path, _ = record(tmp_path, names=("나무", "é"))
    assert path.endswith(".kifu")
    assert KIF.Parser.parse_file(path).names == ["나무", "é"]


def test_a_mate_score_is_written_as_shogihome_reads_it():
    plies = [Ply("7g7f", 0, 31995), Ply("3c3d", 0, -31996), Ply("2g2f", 0, -32000)]
    lines = encode_kif(GameRecord("startpos", plies, RESIGNED), NAMES)[1].decode("cp932").splitlines()
    assert [line for line in lines if line.startswith("**")] == [
        "**詰み=先手勝ち:5手",
        "**詰み=先手勝ち:4手",
        "**詰み=後手勝ち",
    ]


def written_back(folder, text):
    (folder / "in").write_text(text, "utf-8")
    [record] = read_records(folder / "in")
    (folder / "out").write_bytes(encode_record(record)[1])
    return record, *read_records(folder / "out")


def test_a_record_is_written_back_whole(tmp_path):
    record, again = written_back(tmp_path, WHOLE_KIF)
    assert again == record
    assert (tmp_path / "out").read_text("cp932").count(")+\n") == WHOLE_KIF.count(")+\n")
    record, again = written_back(tmp_path, KIF_PROBLEM)
    assert (again.sfen, again.moves) == (record.sfen, record.moves)


def test_headers_names_and_comments_stay_text(tmp_path):
    text = (
        CSA.replace("PI\n", "$手合割:角落ち\n$変化:1手\nPI\n")
        .replace("角交換", "a\u20281 投了")
        .replace("の人", "\u00a2")
    )
    record, again = written_back(tmp_path, text)
    assert (again.sfen, again.moves, again.names) == (record.sfen, record.moves, record.names)
    assert again.main_line.opening_comments[:2] == ["手合割：角落ち", "変化：1手"]
    assert again.main_line.steps[2].comments[0] == "a 1 投了"
