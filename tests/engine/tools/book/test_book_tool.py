import pytest

from cython_ext import Position
from engine import Engine
from engine.system.locks import try_to_lock
from engine.tools import review
from engine.tools.book import growth, main
from engine.tools.book.db_file import read_db
from engine.tools.book.graph import BookGraph

QUICK = ["--nodes", "300", "--eval", "handcrafted"]
GAMES = "startpos moves 7g7f 3c3d 8h5e 2b5e\nstartpos moves 7g7f 8c8d 2g2f\nstartpos moves 2g2f 8c8d 7g7f 3c3d\n"
START = Position().sfen()


@pytest.fixture
def book(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "games.sfen").write_text(GAMES)
    return lambda *flags: (main([*flags, *QUICK]), capsys.readouterr().err)


def counts(path, *moves):
    position = Position()
    for move in moves:
        position.push(move)
    return {move: entry.count for move, entry in read_db(path).node(position.sfen()).entries.items() if entry.count}


def assert_is_minimax(path):
    graph = read_db(path)
    for node in graph.nodes.values():
        assert graph.leaves(node)
        for entry in node.entries.values():
            if child := graph.child(entry):
                assert entry.score == -max(reply.score for reply in child.entries.values())
    return graph


def test_a_record_counts_once_however_often_it_is_given(book, tmp_path):
    for _ in range(2):
        assert book("games.sfen", "--no-search")[0] == 0
        assert counts(tmp_path / "book.db") == {"7g7f": 2, "2g2f": 1}
    (tmp_path / "more.sfen").write_text("startpos moves 2g2f\n" * 2)
    book("games.sfen", "more.sfen", "--no-search")
    assert counts(tmp_path / "book.db") == {"7g7f": 2, "2g2f": 3}


def test_rare_and_late_moves_can_be_left_out(book, tmp_path):
    book("games.sfen", "--no-search", "--least-games", "2", "--out", "a.db")
    book("games.sfen", "--no-search", "--plies", "1", "--out", "b.db")
    assert (counts(tmp_path / "a.db"), len(read_db(tmp_path / "b.db").nodes)) == ({"7g7f": 2}, 1)


def test_scores_are_backed_up_and_the_engine_avoids_a_recorded_blunder(book, tmp_path):
    assert book("games.sfen")[0] == 0
    assert_is_minimax(tmp_path / "book.db")
    sfens = [line for line in (tmp_path / "book.db").read_text().splitlines() if line.startswith("sfen")]
    assert sfens == sorted(sfens)
    with Engine(BookFile=str(tmp_path / "book.db"), EvalFile="handcrafted") as engine:
        result = engine.analyse("startpos moves 7g7f 3c3d", movetime=1000)
    assert result.nodes == 0 and str(result.move) != "8h5e"


def test_a_run_that_is_stopped_goes_on(book, tmp_path, monkeypatch):
    note, calls = growth._note, []

    def interrupted(*arguments):
        calls.append(note(*arguments))
        if len(calls) == 15:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(growth, "_note", interrupted)
        book("--grow", "30")
    assert 3 < len(read_db(tmp_path / "book.db").nodes) < 30
    book("--grow", "30")
    assert len(assert_is_minimax(tmp_path / "book.db").nodes) == 30
    done = (tmp_path / "book.db").read_bytes()
    book("--grow", "30")
    assert (tmp_path / "book.db").read_bytes() == done


def test_it_grows_from_a_given_position(book, tmp_path):
    book("--grow", "5", "--position", "startpos moves 1g1f")
    assert all("/8P/" in sfen for sfen in read_db(tmp_path / "book.db").nodes)


def test_a_repetition_is_a_draw():
    graph, position = BookGraph(), Position()
    for move in ("2h3h", "8b7b", "3h2h", "7b8b"):
        node = graph.node(position.sfen())
        node.entry(move).score = 500
        node.entry("1g1f" if position.turn == 0 else "1c1d").score = -40
        position.push(move)
    graph.back_up()
    assert graph.node(START).entries["2h3h"].score == 0


def test_a_books_comments_and_moves_are_kept(book, tmp_path):
    (tmp_path / "book.db").write_bytes(f"# 定跡\r\nsfen {START}\r\n#初手\r\n1g1f none 7 9 4 // 端\r\n".encode("cp932"))
    book("games.sfen", "--no-search")
    text = (tmp_path / "book.db").read_text("utf-8")
    assert "\n# 定跡\n" in text and f"sfen {START}\n#初手\n1g1f none 7 9 4\n// 端\n" in text


@pytest.mark.parametrize("content", [b"a letter\n", f"sfen {START}\n7g7f none x\n".encode(), b"\0\1\2"])
def test_a_file_that_is_no_whole_book_is_left_alone(book, tmp_path, content):
    (tmp_path / "book.db").write_bytes(content)
    status, err = book("games.sfen")
    assert (status, err.count("\n"), (tmp_path / "book.db").read_bytes()) == (1, 1, content)


def test_a_bad_record_costs_only_itself(book, tmp_path):
    (tmp_path / "bad.sfen").write_text("startpos moves 7g7e\n")
    status, err = book("bad.sfen", "games.sfen", "--no-search")
    assert (status, "bad.sfen, line 1" in err, counts(tmp_path / "book.db")["7g7f"]) == (1, True, 2)


def test_two_runs_do_not_write_one_book(book, tmp_path):
    with (tmp_path / ".book.db.lock").open("ab") as lock:
        assert try_to_lock(lock)
        assert "another run" in book("games.sfen")[1]


def test_a_move_that_was_never_searched_is_not_played_before_one_that_was(book, tmp_path):
    (tmp_path / "book.db").write_text(f"sfen {START}\n1g1f none -90 20 1\n")
    book("games.sfen", "--no-search", "--plies", "1")
    with Engine(BookFile=str(tmp_path / "book.db"), EvalFile="handcrafted") as engine:
        assert str(engine.analyse("startpos", movetime=1000).move) == "1g1f"
    book()
    assert abs(read_db(tmp_path / "book.db").node(START).entries["7g7f"].score) < 500


def test_a_mate_is_a_ply_further_off_at_each_move_before_it(book, tmp_path):
    start = "9/4k4/9/4S4/9/9/9/9/9 b GS2r2b3g2s4n4l18p 1"
    (tmp_path / "mate.sfen").write_text(f"sfen {start} moves S*5c 5b4a G*4b")
    book("mate.sfen")
    graph = read_db(tmp_path / "book.db")
    check = graph.node(start).entries["S*5c"]
    assert (check.score, {entry.score for entry in graph.child(check).entries.values()}) == (31997, {-31998})


def test_a_games_review_adds_nothing_to_it(book, tmp_path):
    (tmp_path / "club").mkdir()
    (tmp_path / "club/a.sfen").write_text(GAMES.splitlines()[0])
    assert review.main(["club", "--out", "club/a.html", *QUICK]) == 0
    book("club", "--no-search")
    assert (counts(tmp_path / "book.db"), len(read_db(tmp_path / "book.db").nodes)) == ({"7g7f": 1}, 4)
