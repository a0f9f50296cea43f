"""Books as a GUI meets them."""

import pytest
from random_games import START
from support import Gui, bestmoves, errors, legal_moves

from searchers.registry import Registry

# No search would play this, so it can only come from the book.
ODD_MOVE = "1i1h"
BOOK = f"#YANEURAOU-DB2016 1.00\nsfen {START}\n{ODD_MOVE} 3c3d 40 25 3\n"
FROM_BOOK = f"bestmove {ODD_MOVE} ponder 3c3d"


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with Gui(tmp_path_factory.mktemp("plugins")) as gui:
        yield gui.start()


@pytest.fixture
def book(tmp_path):
    path = tmp_path / "my 定跡.db"
    path.write_text(BOOK)
    return path


@pytest.fixture
def gui(engine, book):
    options = {"BookFile": book, "USI_OwnBook": "true", "USI_AnalyseMode": "false", "Searcher": "alphabeta"}
    assert engine.configure(options) == ["readyok"]
    return engine


def searches(gui, limits="depth 2"):
    answer = gui.go("startpos", limits)
    return not errors(answer.lines) and answer.last("nodes") > 0 and answer.move in legal_moves("startpos") - {ODD_MOVE}


def test_the_book_is_not_touched_before_isready(launch, tmp_path):
    """Reading it at `usi` or `setoption` would make a GUI refuse to register the engine."""
    gui, late = launch(), tmp_path / "late.db"
    gui.send(f"setoption name BookFile value {late}")
    assert not errors(gui.greet())
    late.write_text(BOOK)
    assert gui.ask() == []
    late.unlink()
    assert gui.go("startpos", "depth 1").lines[-1] == FROM_BOOK


def test_a_book_saved_on_windows_with_no_reply(gui, book):
    book.write_bytes(f"\ufeff#YANEURAOU-DB2016 1.00\r\nsfen {START}\r\n7g7f none none none 3\r\n\r\n".encode())
    assert gui.ask() == []
    answer = gui.go("startpos", "btime 0 wtime 0 byoyomi 10000")
    assert (answer.lines[-1], answer.last("nodes")) == ("bestmove 7g7f", 0)


@pytest.mark.parametrize("searcher", Registry().classes)
def test_every_searcher_plays_from_the_book(gui, searcher):
    gui.configure({"Searcher": searcher})
    answer = gui.go("startpos", "nodes 100")
    assert (answer.lines[-1], answer.score, answer.last("depth")) == (FROM_BOOK, 40, 25)


def test_a_position_outside_the_book_is_searched(gui):
    answer = gui.go("startpos moves 7g7f", "depth 2")
    assert answer.last("nodes") > 0
    assert answer.move in legal_moves("startpos moves 7g7f")


@pytest.mark.parametrize("release", ["ponderhit", "stop"])
def test_a_book_move_is_held_back_during_ponder(gui, release):
    gui.send("position startpos", "go ponder btime 0 wtime 0 byoyomi 10000")
    assert not bestmoves(gui.until("info depth 25") + gui.ask())
    gui.send(release)
    assert gui.until("bestmove")[-1] == FROM_BOOK


def test_analysis_searches(gui):
    gui.send("position startpos", "go infinite")
    assert f" pv {ODD_MOVE}" not in gui.until("info depth")[-1]
    gui.send("stop")
    assert gui.until("bestmove")[-1] != FROM_BOOK
    assert gui.go("startpos", f"depth 2 searchmoves {ODD_MOVE} 7g7f").last("depth") == 2


@pytest.mark.parametrize(
    "option", ["USI_OwnBook value false", "USI_AnalyseMode value true", "BookFile value no_book", "BookFile value"]
)
def test_the_book_is_turned_off_without_isready(gui, option):
    gui.send(f"setoption name {option}")
    assert searches(gui)


def test_the_book_is_changed_without_isready(gui, tmp_path):
    (other := tmp_path / "other.db").write_text(BOOK.replace(ODD_MOVE, "9i9h"))
    gui.send(f"setoption name BookFile value {other}")
    assert gui.go("startpos", "depth 1").move == "9i9h"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.db", None, "cannot be read: "),
        ("", None, "is a folder"),
        ("empty.db", b"", "is empty"),
        ("header.db", b"#YANEURAOU-DB2016 1.00\n", "holds no position"),
        ("packed.db", b"PK\x03\x04" + BOOK.encode(), "is an archive"),
        ("book.bin", bytes(range(256)), "Apery's format"),
        ("game.kif", "手合割:平手\n1 ７六歩(77)\n".encode("cp932"), "not in YaneuraOu's .db format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_book_gets_one_error_and_the_engine_plays_without(gui, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    (error,) = errors(gui.configure({"BookFile": tmp_path / name}))
    assert cause in error
    assert name in error
    assert errors(gui.go("startpos", "depth 1").lines) == [error]
    assert searches(gui)


def test_a_repaired_book_is_read_at_the_next_isready(gui, book):
    book.write_text("")
    assert len(errors(gui.ask())) == len(errors(gui.ask())) == 1
    book.write_text(BOOK)
    assert gui.ask() == []
    assert gui.go("startpos", "depth 1").lines[-1] == FROM_BOOK


def test_a_broken_line_gets_a_warning_and_the_rest_is_played(gui, book):
    book.write_text(BOOK.replace(ODD_MOVE, f"oops\n{ODD_MOVE}"))
    (warning,) = gui.ask()
    assert warning.startswith("info string warning: book ")
    assert "broken line 3" in warning
    assert gui.go("startpos", "depth 1").lines[-1] == FROM_BOOK


def test_a_book_on_disk_may_vanish_in_mid_game(gui, book):
    filler = f"sfen 4k4/9/9/9/9/9/9/9/4K4 b - 1\n5i5h #{' ' * 4096}\n" * 4200
    book.write_text(filler + BOOK)
    assert gui.ask() == []
    assert gui.go("startpos", "depth 1").lines[-1] == FROM_BOOK
    book.unlink()
    (error,) = errors(gui.go("startpos", "depth 1").lines)
    assert "cannot be read" in error
    assert searches(gui)
