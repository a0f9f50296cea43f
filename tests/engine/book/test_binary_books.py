import random

import pytest
from binary_books import LINES, WRITERS, apery, positions, sbk, ybb
from random_games import START

from cython_ext import Position
from engine import Engine
from engine.book.files import open_book
from engine.book.syntax import BookError, parse_key


def opened(path, content=None):
    if content is not None:
        path.write_bytes(content)
    return open_book(path, pytest.fail, pytest.fail)


def entries(book, position):
    return {entry.move: entry for entry in book.entries(parse_key(f"sfen {position.sfen()}".encode()))}


def random_lines(games, plies):
    rng, lines = random.Random(1), {}
    for _ in range(games):
        position = Position()
        for _ in range(plies):
            if not (legal := position.legal_moves()):
                break
            move = str(rng.choice([move for move in legal if position.piece_at(move.to_square)] or legal))
            lines.setdefault(" ".join(map(str, position.moves)), {})[move] = (rng.randrange(-99, 99), 1)
            position.push(move)
    return lines


@pytest.mark.parametrize("write", WRITERS)
def test_a_book_is_known_by_its_content_and_has_every_move(tmp_path, write):
    lines = random_lines(10, 90)
    book = opened(tmp_path / "book", write(lines))
    for position, moves in zip(positions(lines), lines.values(), strict=True):
        assert entries(book, position).keys() >= moves.keys()
    assert not entries(book, Position("4k4/9/9/9/9/9/9/9/4K4 b G 1"))
    assert not entries(book, Position("4k4/9/9/9/9/9/9/9/9 b G 1"))


@pytest.mark.parametrize(("write", "expected"), [(apery, (50, None, 3)), (ybb, (50, 20, 1)), (sbk, (0, None, 3))])
def test_a_move_has_what_its_format_stores(tmp_path, write, expected):
    entry = entries(opened(tmp_path / "book", write(LINES)), Position())["7g7f"]
    assert (entry.score, entry.depth, entry.frequency) == expected


@pytest.mark.parametrize(
    ("name", "pawn"), [("apery.bin", "2g2f"), ("shogigui01.sbk", "2g2f"), ("yaneuraou.ybb", "7g7f")]
)
def test_a_book_that_another_program_wrote_is_played(shared_data, name, pawn):
    book = opened(shared_data / "book" / name)
    after_pawn = next(positions([pawn]))
    assert entries(book, Position()).keys() >= {"2g2f"}
    assert entries(book, after_pawn).keys() >= {"3c3d"}
    with Engine(USI_Hash=1, BookFile=shared_data / "book" / name, plugins=False) as engine:
        result = engine.analyse(START, depth=1)
    assert (result.errors, result.nodes) == ((), 0)


@pytest.mark.parametrize("write", WRITERS)
def test_a_book_that_is_cut_short_is_refused(tmp_path, write):
    with pytest.raises(BookError, match="cut short"):
        opened(tmp_path / "book", write(LINES)[:-3])


def test_a_later_ybb_is_refused(tmp_path):
    with pytest.raises(BookError, match="later version"):
        opened(tmp_path / "book", ybb(LINES).replace(b"-V1", b"-V2"))


def test_a_name_in_db_stands_for_its_ybb_in_the_book_folder(tmp_path):
    (tmp_path / "user_book1.ybb").write_bytes(ybb({"": {"1i1h": (0, 1)}}))
    with Engine(USI_Hash=1, BookDir=tmp_path, BookFile="user_book1.db", plugins=False) as engine:
        assert str(engine.analyse(START, depth=1).move) == "1i1h"
