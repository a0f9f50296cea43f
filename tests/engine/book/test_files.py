"""Both ways to read a book, whole and on disk, find the same entries in whatever people save."""

import random

import pytest
from random_games import START, varied_positions

from engine.book import files
from engine.book.syntax import BookError, BookMove, parse_key

HEADER = "#YANEURAOU-DB2016 1.00\n"
HANDS = "4k4/9/9/9/9/9/9/9/4K4 w R2Pb10p"
BOOK = f"""{HEADER}# 相居飛車の表
sfen {HANDS} 30
B*5e none -120 9 2
sfen {START}
// 初手
7g7f 3c3d 40 20 12 # 角道
2g2f none 35 18 7
"""
AT_START = [BookMove("7g7f", "3c3d", 40, 20, 12), BookMove("2g2f", "none", 35, 18, 7)]
WITH_HANDS = [BookMove("B*5e", "none", -120, 9, 2)]


class BookFile:
    """Saves a book and opens it. `messages` has its errors and warnings."""

    def __init__(self, folder):
        self.path = folder / "book.db"
        self.messages = []

    def open(self, content):
        self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        book = files.open_book(self.path, self.messages.append, self.messages.append)
        return lambda sfen: book.entries(parse_key(f"sfen {sfen}".encode()))


@pytest.fixture
def in_memory(tmp_path):
    return BookFile(tmp_path)


@pytest.fixture
def on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_MAX_IN_MEMORY_BYTES", 0)
    return BookFile(tmp_path)


@pytest.fixture(params=["in_memory", "on_disk"])
def book_file(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def many():
    """A move for each of some hundred positions, in the order of a sorted book."""
    found = {p.sfen().rsplit(" ", 1)[0]: str(moves[0]) for p in varied_positions(4) if (moves := p.legal_moves())}
    return sorted(found.items())


def text_of(positions):
    return HEADER + "".join(f"sfen {sfen} 1\n{move} none 0 0 1\n" for sfen, move in positions)


def missed(entries, positions):
    return [sfen for sfen, move in positions if [entry.move for entry in entries(sfen)] != [move]]


SAVED = {
    "plain": BOOK,
    "bom": "\ufeff" + BOOK,
    "bom-no-header": "\ufeff" + BOOK[BOOK.index("sfen") :],
    "crlf": BOOK.replace("\n", "\r\n"),
    "cr": BOOK.replace("\n", "\r"),
    "cp932": BOOK.encode("cp932"),
    "blank-lines": "\n" + BOOK.replace("\n", "\n\n \t\n"),
    "stray-spaces": BOOK.replace("\n", " \t\n  ").replace(" 40 ", "   40  "),
    "double-spaces": BOOK.replace(" ", "  "),
    "tabs": BOOK.replace(" ", "\t"),
    "wide-spaces": BOOK.replace(" ", "\u3000"),
    "wide-spaces-cp932": BOOK.replace(" ", "\u3000").encode("cp932"),
    "no-last-newline": BOOK.rstrip(),
    "dos-ending": BOOK + "\x1a",
    "no-move-numbers": BOOK.replace(" 30\n", "\n").replace(" - 1\n", " -\n"),
    "other-hand-order": BOOK.replace("R2Pb10p", "10pbPPR"),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_to_save_gives_the_same_entries(book_file, way):
    entries = book_file.open(SAVED[way])
    assert (entries(START), entries(f"{HANDS} 1"), book_file.messages) == (AT_START, WITH_HANDS, [])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf16_is_read_whole(in_memory, encoding):
    assert in_memory.open(BOOK.replace("\n", "\r\n").encode(encoding))(START) == AT_START


def test_utf16_on_disk_is_refused_with_the_cure(on_disk):
    with pytest.raises(BookError, match="save it as UTF-8"):
        on_disk.open(BOOK.encode("utf-16"))


@pytest.mark.parametrize(
    ("line", "numbers"),
    [
        ("7g7f", (0, 0, 1)),
        ("7g7f None", (0, 0, 1)),
        ("7g7f resign -5", (-5, 0, 1)),
        ("7g7f none +5 6", (5, 6, 1)),
        ("7g7f none none none 3", (0, 0, 3)),
        ("7g7f none   8", (0, 0, 8)),
        ("7g7f none 5  8", (5, 0, 8)),
        ("7g7f none 5 6 7 a remark", (5, 6, 7)),
    ],
)
def test_missing_numbers_have_defaults(book_file, line, numbers):
    (entry,) = book_file.open(f"sfen {START}\n{line}\n")(START)
    assert (entry.score, entry.depth, entry.frequency) == numbers


def test_a_position_matches_by_turn_and_hands_but_not_by_move_number(book_file):
    entries = book_file.open(f"sfen {HANDS} 12\nP*5e\nsfen {HANDS} 14\nB*5e\n")
    assert [entry.move for entry in entries(f"{HANDS} 99")] == ["P*5e", "B*5e"]
    assert entries(HANDS.replace(" w ", " b ")) == entries(HANDS.replace("10p", "p")) == []


@pytest.mark.parametrize("line", ["7g7", "5g5f none high 1 1", "\0\0\0", "x" * 10_000], ids=lambda line: line[:20])
def test_a_broken_move_costs_its_line_only(book_file, line):
    assert book_file.open(BOOK.replace("2g2f", f"{line}\n2g2f"))(START) == AT_START


@pytest.mark.parametrize("line", ["sfen", "sfen 9/9 b - 1", f"sfem {START}", f"sfen {START.replace('1r5', '1r6')}"])
def test_the_moves_of_a_broken_position_go_to_no_other(book_file, line):
    entries = book_file.open(BOOK.replace(f"sfen {START}", f"{line}\nP*1e\nsfen {START}"))
    assert (entries(HANDS), entries(START)) == (WITH_HANDS, AT_START)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_first_broken_line_is_named(in_memory, newline):
    in_memory.open(f"{HEADER}\nsfen {START}\noops\n7g7f\noops\n".replace("\n", newline))
    assert in_memory.messages == ["has a broken line 4, and 1 more after it; the rest is used"]


@pytest.mark.parametrize("newline", ["\n", "\r\n\r\n# 表\r\n"])
def test_bisection_finds_every_position_and_no_other(on_disk, many, newline):
    entries = on_disk.open(text_of(many[::2]).replace("\n", newline).encode("cp932"))
    assert missed(entries, many) == [sfen for sfen, _ in many[1::2]]
    assert not on_disk.messages


def test_bisection_finds_each_hand_of_one_board(on_disk):
    hands = [f"{black}P{white}p" for black in range(2, 10) for white in range(2, 10)]
    positions = sorted((HANDS.replace("R2Pb10p", hand), "P*5e") for hand in hands)
    assert not missed(on_disk.open(text_of(positions)), positions)


def test_a_position_out_of_place_hides_no_other(on_disk, many):
    strays = [(f"{rank}/9/9/9/9/9/9/9/9 b -", "P*5e") for rank in ("+B8", "s8")]
    mixed = [pair for index, known in enumerate(many) for pair in (known, strays[index % 2])[: 1 + (index % 5 == 0)]]
    assert not missed(on_disk.open(text_of(mixed)), many)


def test_a_small_book_may_be_in_any_order(in_memory, many):
    assert not missed(in_memory.open(text_of(random.Random(1).sample(many, len(many)))), many)
    assert not in_memory.messages


@pytest.mark.parametrize("disorder", ["shuffled", "joined", "appended"])
def test_an_unsorted_book_on_disk_is_reported_once(on_disk, many, disorder):
    orders = {
        "shuffled": random.Random(1).sample(many, len(many)),
        "joined": many[::2] + many[1::2],
        "appended": many[1:] + many[:1],
    }
    entries = on_disk.open(text_of(orders[disorder]))
    (complaint,) = on_disk.messages
    assert complaint.startswith("is not sorted")
    assert missed(entries, many[::20])
    assert on_disk.messages == [complaint]


def test_an_unfinished_download_is_called_damaged(on_disk):
    with pytest.raises(BookError, match="is damaged"):
        on_disk.open(BOOK.encode() + bytes(2 << 20))


def test_both_sample_books_give_the_same_moves(book_file, shared_data):
    plain, windows = ((shared_data / "book" / f"yaneuraou{end}.db").read_bytes() for end in ("", "-bom-crlf"))
    sfens = [line[5:] for line in plain.decode().splitlines() if line.startswith("sfen ")]
    found = list(map(book_file.open(plain), sfens))
    assert found == list(map(book_file.open(windows), sfens))
    assert (list(map(len, found)), book_file.messages) == ([3, 4, 3, 5, 3], [])
