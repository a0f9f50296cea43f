import json

import cshogi.KIF
import pytest
from support import NO_SUCH_FILE

from cython_ext import Move, Position
from engine.records import read_records
from engine.records.western import western_name
from engine.tools.review import main

QUICK = ["--nodes", "2000", "--eval", "handcrafted"]
HANGS_A_BISHOP = "startpos moves 7g7f 3c3d 8h5e 2b5e 2g2f"
MISSES_A_MATE = "sfen 4k4/9/4P4/9/9/9/9/9/4K4 b G2rb 1 moves 5i5h"
HOSTILE = "</script><img src=x onerror=alert(1)>"
KIF = f"""先手：{HOSTILE}
後手：森
手数----指手----消費時間--
1 ７六歩(77)
*{HOSTILE}
2 ３四歩(33)
3 ５五角(88)
4 同　角(22)
5 投了
"""


@pytest.fixture
def review(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def review(files, *flags):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, "utf-8")
        return main([*flags, *QUICK]), *capsys.readouterr()

    return review


def rows_of(review, game, *flags):
    status, out, _ = review({"game.sfen": game}, "game.sfen", "--json", *flags)
    assert status == 0
    return [json.loads(line) for line in out.splitlines()]


def test_a_piece_that_is_given_away_is_the_only_fault(review, tmp_path):
    rows = rows_of(review, HANGS_A_BISHOP)
    assert [(row["ply"], row["move"]) for row in rows] == [*enumerate(HANGS_A_BISHOP.split()[2:], 1)]
    assert [row["marks"] for row in rows] == [[], [], ["blunder"], [], []]
    assert rows[2]["score"] < -500 < 500 < rows[3]["score"]
    assert rows[2]["best"] != "8h5e" and rows[3]["best"] == "2b5e"
    assert [path.name for path in tmp_path.iterdir()] == ["game.sfen"]


def test_the_number_of_threads_changes_nothing(review):
    assert rows_of(review, HANGS_A_BISHOP, "--threads", "1") == rows_of(review, HANGS_A_BISHOP, "--threads", "3")


def test_missed_mates_and_threats_are_marked(review):
    [row] = rows_of(review, MISSES_A_MATE)
    assert {"missed-mate", "threat"} <= {*row["marks"]} and row["best"] == "G*5b"
    [row] = rows_of(review, MISSES_A_MATE.replace("5i5h", "G*5b"))
    assert (row["marks"], row["score"]) == ([], 31999)


def test_the_record_comes_back_as_kif_with_scores_and_the_better_line(review, tmp_path):
    status, out, _ = review({"game.kifu": KIF}, "game.kifu", "--out", "page.html")
    assert status == 0 and "Blunder" in out
    [record] = read_records(tmp_path / "page.review.kif")
    steps = record.main_line.steps
    assert (record.names, steps[0].comments[0]) == ((HOSTILE, "森"), HOSTILE)
    assert all(any(comment.startswith("#評価値=") for comment in step.comments) for step in steps)
    assert any("大悪手" in comment for comment in steps[2].comments)
    assert [each.ply for each in record.main_line.variations] == [2]
    theirs = cshogi.KIF.Parser.parse_file(str(tmp_path / "page.review.kif"))
    assert [*map(cshogi.move_to_usi, theirs.moves)][:4] == [*map(str, record.moves)]
    assert (tmp_path / "game.kifu").read_text("utf-8") == KIF


def test_a_folder_gives_a_summary_and_a_bad_file_costs_only_itself(review, tmp_path):
    files = {"games/a.kifu": KIF, "games/b.kifu": KIF, "games/bad.kifu": KIF.replace("３四歩(33)", "３六歩(33)")}
    status, out, err = review(files, "games")
    assert status == 1 and "bad.kifu, line 6" in err
    assert [cell.strip() for cell in next(line for line in out.splitlines() if "森" in line).split("|")[1:5]] == [
        *("森", "2", "2", "0")
    ]
    assert sorted(path.name for path in (tmp_path / "games.review").iterdir()) == ["a.review.kif", "b.review.kif"]


def test_no_earlier_review_or_other_record_is_overwritten(review, tmp_path):
    for _ in range(2):
        review({"x/game.kifu": KIF}, "x/game.kifu")
    [first] = tmp_path.glob("*.kif")
    first.write_bytes(noted := first.read_bytes() + b"*my note")
    review({}, "x/game.kifu")
    review({"y/game.sfen": HANGS_A_BISHOP}, "y/game.sfen")
    assert (first.read_bytes(), len([*tmp_path.glob("*.kif")])) == (noted, 3)
    assert (review({}, "x/game.kifu", "--out", first.name)[0], first.read_bytes()) == (1, noted)


def test_a_folders_earlier_review_counts_only_as_the_last_copy_of_its_game(review):
    other = KIF.replace("３四歩(33)", "８四歩(83)").partition("3 ５五")[0]
    files = {"games/a.kifu": KIF, "games/a.review.kifu": KIF, "games/b.review.kifu": other}
    assert len(review(files, "games", "--json")[1].splitlines()) == 4 + 2


def test_a_game_that_ended_by_a_foul_is_reviewed_up_to_it(review):
    foul = KIF.replace("4 同　角(22)\n5 投了", "4 ５五歩(53)\n5 反則勝ち")
    status, out, _ = review({"game.kifu": foul}, "game.kifu", "--json")
    assert (status, len(out.splitlines())) == (0, 3)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["nothing.kif"], f"nothing.kif: {NO_SUCH_FILE}"),
        (["game.kifu", "--out", "game.kifu"], "is a record"),
        (["game.kifu", "--out", "no/page.html"], "a folder that exists"),
        (["game.kifu", "-o", "Nothing=1"], "Nothing"),
    ],
)
def test_bad_input_gets_one_error(review, flags, cause):
    status, _, err = review({"game.kifu": KIF}, *flags)
    assert (status, err.count("\n"), cause in err) == (1, 1, True)


@pytest.mark.parametrize(
    ("moves", "name"),
    [("7g7f", "P-7f"), ("7g7f 3c3d 8h2b+", "Bx2b+"), ("7g7f 3c3d 8h2b", "Bx2b="), ("6i5h", "G6i-5h")],
)
def test_western_notation(moves, name):
    position = Position()
    *before, last = map(Move, moves.split())
    for move in before:
        position.push(move)
    assert western_name(position, last) == name


def test_the_page_in_a_browser(review, browser, tmp_path):
    from selenium.webdriver import ActionChains, Keys

    def text(selector):
        return browser.find_element("css selector", selector).get_attribute("textContent")

    def piece_on(file, rank):
        return browser.find_elements("css selector", ".square")[9 * (rank - 1) + 9 - file].get_attribute("textContent")

    review({"game.kifu": KIF}, "game.kifu", "--out", "page.html", "--western")
    browser.get((tmp_path / "page.html").as_uri())
    assert HOSTILE in text("#title") and len(browser.find_elements("css selector", "#graph .blunder")) == 1
    ActionChains(browser).send_keys(Keys.RIGHT).perform()
    assert (piece_on(7, 6), text(".comments")) == ("歩", HOSTILE)
    assert not browser.find_elements("css selector", "img")
    browser.find_element("id", "next-fault").click()
    assert (piece_on(5, 5), text("#verdict b"), text("#verdict .mark")) == ("角", "3. ▲B-5e", "Blunder")
    browser.find_element("css selector", "#verdict .line button").click()
    assert piece_on(5, 5) == ""
    browser.find_element("id", "language").click()
    assert (text("#verdict b"), text("#verdict .mark")) == ("3. ▲５五角", "大悪手")
    browser.find_element("id", "flip").click()
    assert text(".square") == "香" and text("#board .edge") == "1"
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    assert browser.execute_script("return document.documentElement.scrollWidth") == 360
    assert browser.get_log("browser") == []
