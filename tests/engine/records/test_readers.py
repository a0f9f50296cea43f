import re
import unicodedata

import cshogi
import cshogi.CSA
import cshogi.KI2
import cshogi.KIF
import pytest
from random_games import START, wander
from sample_records import CSA, CSA_PROBLEM, GAME, KI2, KIF, KIF_PROBLEM, NAMES, PROBLEM
from support import NO_SUCH_FILE

from cython_ext import Color, Position
from engine.records import read_records, scan_records
from engine.records.builder import MAX_NESTING
from engine.records.files import MAX_RECORD_BYTES
from engine.records.positions import HANDICAPS
from engine.records.record import SpecialMove
from engine.system.textfile import text_of

GAMES = {"kif": KIF, "ki2": KI2, "csa": CSA}


@pytest.fixture
def read(tmp_path):
    def read(text, suffix="kif"):
        path = tmp_path / f"game.{suffix}"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_records(path)

    return read


def usi(moves):
    return list(map(str, moves))


@pytest.mark.parametrize("suffix", GAMES)
def test_a_game_gives_its_moves_names_comments_and_end(read, suffix):
    [record] = read(GAMES[suffix], suffix)
    line = record.main_line
    assert (record.sfen, usi(record.moves), record.names) == (START, GAME, NAMES)
    assert record.headers == {"開始日時": "2026/01/02 10:00:00"}
    assert (line.opening_comments, line.steps[2].comments) == (["対局の前に"], ["角交換", "二行目"])
    assert (line.ending, line.winner) == (SpecialMove.RESIGNATION, Color.BLACK)
    assert [step.seconds for step in line.steps[:2]] == ([None, None] if suffix == "ki2" else [3, 65])
    assert [usi(position.moves) for position in record.positions()] == [GAME[:ply] for ply in range(8)]


@pytest.mark.parametrize("suffix", ["kif", "ki2"])
def test_a_variation_branches_from_the_line_before_it(read, suffix):
    [record] = read(GAMES[suffix], suffix)
    others = [[*GAME[:3], "8b2b"], [*GAME[:2], "6g6f", "8c8d"], [*GAME[:2], "6g6f", "8b3b"]]
    assert list(map(usi, record.lines())) == [GAME, *others]


@pytest.mark.parametrize(("text", "suffix"), [(KIF_PROBLEM, "kif"), (CSA_PROBLEM, "csa")])
def test_a_problem_gives_its_diagram_and_solution(read, text, suffix):
    [record] = read(text, suffix)
    assert (record.sfen, usi(record.moves), record.main_line.ending) == (PROBLEM, ["G*5b"], SpecialMove.MATE)


def test_only_a_diagram_that_starts_no_game_is_a_problem(read):
    texts = [KIF_PROBLEM, CSA_PROBLEM, KIF, "手合割：十枚落ち", f"{PROBLEM} moves G*5b"]
    assert [read(text)[0].is_problem for text in texts] == [True, True, False, False, False]


def test_a_hand_may_be_all_the_rest(read):
    assert read(re.sub("飛二.*", "残り全部", KIF_PROBLEM))[0].sfen == PROBLEM


@pytest.mark.parametrize(("sfen", "name"), HANDICAPS.items())
def test_a_handicap_is_known_by_its_name(read, sfen, name):
    assert read(f"手合割：{name}\n")[0].sfen == f"{sfen} 1"


def test_csa_takes_a_handicap_off_the_usual_start(read):
    [record] = read("PI82HI22KA\n-\n-7162GI\n", "csa")
    assert HANDICAPS[record.sfen.removesuffix(" 1")] == "二枚落ち"


@pytest.mark.parametrize("seed", range(6))
def test_what_cshogi_writes_is_read_as_its_moves(tmp_path, seed):
    *_, position = wander(seed, 250)
    moves = usi(position.moves)
    board = cshogi.Board()
    kif, ki2 = cshogi.KIF.Exporter(str(tmp_path / "a.kif")), cshogi.KI2.Exporter(str(tmp_path / "a.ki2"))
    csa = cshogi.CSA.Exporter(str(tmp_path / "a.csa"))
    kif.header(["a", "b"]), ki2.header(["a", "b"]), csa.info(board, ["a", "b"])
    for text in moves:
        move = board.move_from_usi(text)
        kif.move(move), ki2.move(move), csa.move(move)
        board.push(move)
    kif.close(), ki2.close(), csa.close()
    assert [usi(record.moves) for record in read_records(tmp_path)] == [moves] * 3


def other_ways_to_save(text):
    for encoding in ("utf-8", "utf-8-sig", "cp932", "utf-16", "utf-16-le", "utf-16-be"):
        for ending in ("\n", "\r\n", "\r"):
            yield text.replace("\n", ending).encode(encoding)
    yield text.rstrip().encode()
    yield (text + "\x1a").encode("cp932")
    yield f"\n\n{text}".replace("\n", " \t\n\n  ").encode()


@pytest.mark.parametrize("suffix", GAMES)
def test_a_file_reads_the_same_however_it_was_saved_or_named(read, suffix):
    expected = read(GAMES[suffix], suffix)
    for raw in other_ways_to_save(GAMES[suffix]):
        assert read(raw, suffix) == expected
    for name in (suffix.upper(), "txt", "kifu", "csa", "sfen"):
        assert read(GAMES[suffix], name) == expected
    assert read(GAMES[suffix] * 2, suffix) == expected * 2


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: unicodedata.normalize("NFKC", text),
        lambda text: text.replace("▲", "☗").replace("△", "☖").replace("同　", "同"),
        lambda text: text.replace("    ", "").replace("同　銀", "２二同銀"),
        lambda text: text.replace("六歩", "6歩").replace("角    ", "角打、"),
    ],
)
@pytest.mark.parametrize("suffix", ["kif", "ki2"])
def test_moves_are_read_as_people_type_them(read, suffix, retype):
    assert list(read(retype(GAMES[suffix]), suffix)[0].lines()) == list(read(KIF)[0].lines())


def moves_by_cshogi(path, text):
    if path.suffix == ".sfen":
        return [line.split()[3:] for line in text.splitlines()]
    if path.suffix == ".csa":
        games = cshogi.CSA.Parser.parse_str(text)
    elif path.suffix in (".kif", ".kifu"):
        games = [cshogi.KIF.Parser.parse_str(text)]
    else:
        # It knows no variations, and loses its place after the second move of a line.
        games = [cshogi.KI2.Parser.parse_str(re.sub(" +", "\n", text.partition("変化")[0]))]
    return [list(map(cshogi.move_to_usi, game.moves)) for game in games]


def test_real_files_agree_with_cshogi_however_they_are_saved(shared_data, read):
    paths = sorted((shared_data / "records").iterdir())
    assert len(paths) == 10
    for path in paths:
        text = text_of(path, path.read_bytes()).replace("\r\n", "\n")
        records = read_records(path)
        assert [usi(record.moves) for record in records] == moves_by_cshogi(path, text), path
        for raw in other_ways_to_save(text):
            assert read(raw, path.suffix[1:]) == records, path


@pytest.mark.parametrize(
    ("suffix", "old", "new", "error"),
    [
        ("kif", "３四歩(33)", "３五歩(33)", "line 9: illegal move 3五歩\\(33\\) at ply 2"),
        ("kif", "３四歩(33)", "３四銀(33)", "line 9: .*has no 銀"),
        ("kif", "３四歩(33)", "３四フ(33)", "line 9: .* is not a move"),
        ("kif", "   2 ３四歩(33)   ( 1:05/00:01:05)\n", "", "line 9: move 2 should come here"),
        ("kif", "   2 ３四歩(33)", "  x2 ３四歩(33)", "line 9: .* is not a move"),
        ("kif", "   2 ３四歩(33)", "  x2 ３四フ(33)", "line 9: .* is not a move"),
        ("ki2", "▲７六歩", "■７六歩", "line 7: .* is not a move"),
        ("kif", "平手", "その他", "the handicap 'その他' needs a board diagram"),
        ("kif", "変化：3手", "変化：30手", "line 23: the variation starts at"),
        ("ki2", "金右", "金", "line 10: △5二金 is ambiguous: it can come from 4a or 6a"),
        ("ki2", "△３四歩", "▲３四歩", "line 7: .*the other side's turn"),
        ("csa", "-3122GI", "-3122KI", "line 14: illegal move -3122KI at ply 4"),
        ("csa", "-3122GI", "-312GI", "line 14: '-312GI' is not a move"),
        ("csa", "PI\n", "", "no start position"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(read, suffix, old, new, error):
    with pytest.raises(ValueError, match=f"game.{suffix}, .*{error}"):
        read(GAMES[suffix].replace(old, new), suffix)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("kif", "1 ７六歩(77)\n2 ５五歩打\n3 反則勝ち\n"),
        ("kif", "1 ７六歩(77)\n2 ５五歩打\nまで2手で先手の勝ち\n"),
        ("ki2", "▲７六歩 △５五歩打\nまで2手で先手の反則勝ち\n"),
        ("csa", "PI\n+\n+7776FU\n-0055FU\n%ILLEGAL_MOVE\n"),
        ("csa", "PI\n+\n+7776FU\n-0055FU\n%-ILLEGAL_ACTION\n"),
    ],
)
def test_a_game_that_ended_by_a_foul_is_read_up_to_it(read, suffix, text):
    [record] = read(text, suffix)
    assert (usi(record.moves), record.main_line.winner) == (["7g7f"], Color.BLACK)
    assert record.main_line.foul


def test_a_folder_is_read_in_order_and_past_its_faults(tmp_path):
    files = {"10.kif": KIF, "2.csa": CSA, "3.kif": "1 ７五歩(77)", "4.ki2": "", "._2.csa": "\0", "notes.txt": "hello"}
    files |= {"a/b.sfen": f"startpos moves 7g7f\nstartpos moves 1a1b\n{PROBLEM}\n", "photo.png": "\0"}
    (tmp_path / "a").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    found = [str(getattr(each, "place", each)) for each in scan_records([tmp_path, tmp_path / "gone.kif"])]
    starts = ["2.csa", "3.kif, line 1: illegal", "4.ki2 holds no record", "10.kif", "b.sfen, line 1", "b.sfen, line 2:"]
    for text, start in zip(found, [*starts, "b.sfen, line 3", f"gone.kif: {NO_SUCH_FILE}"], strict=True):
        assert start in text


def test_a_table_gives_its_positions(read):
    [record] = read(f"# id\tsfen\tplies\nfirst\t{PROBLEM}\t1\n", "tsv")
    assert (record.start.sfen(), record.line) == (Position(PROBLEM).sfen(), 2)


def test_the_limits_are_stated(read):
    with pytest.raises(ValueError, match="larger than the limit of 16 MB"):
        read(b"*" * (MAX_RECORD_BYTES + 1))
    steps = ["５八玉(59)", "５二玉(51)", "５九玉(58)", "５一玉(52)"]
    nested = "".join(
        f"変化：{ply}手\n{ply} {steps[(ply - 1) % 4]}\n{ply + 1} {steps[ply % 4]}\n"
        for ply in range(1, MAX_NESTING + 2)
    )
    with pytest.raises(ValueError, match=f"nested deeper than the limit of {MAX_NESTING}"):
        read(f"1 {steps[0]}\n{nested}")
