"""A bad line gets one error, and the engine plays on."""

import os

import pytest
from support import ERROR, Gui, bestmoves, errors, legal_moves

START_MOVES = legal_moves("startpos")


@pytest.fixture(scope="module")
def gui(tmp_path_factory):
    with Gui(tmp_path_factory.mktemp("plugins")) as gui:
        yield gui.start()


def only_error(lines):
    (line,) = lines
    assert line.startswith(ERROR)
    assert line.isascii()
    assert line.isprintable()
    assert len(line) < 500
    return line


def short_id(value):
    return ascii(value[:40])


@pytest.mark.parametrize(
    "line",
    [
        "position",
        "position startpos 7g7f",
        "position sfen",
        "position sfen 9/9 b - 1",
        "position sfen 4k4/9/9/9/9/9/9/9/4K4 b 19P 1",
        "position sfen 4k4/9/9/9/9/9/9/9/3KK4 b - 1",
        "position startpos moves 7g7f 7f7e",
        "position startpos moves ７六歩",
        "position startpos moves " + "x" * 100_000,
        "position startpos moves " + "5i5h 5a5b 5h5i 5b5a " * 2500 + "7g7f",
        "position startpos moves" + " " * (1 << 20) + "7g7f",
        b"position startpos moves \xff\xfe\x00",
    ],
    ids=short_id,
)
def test_a_rejected_position_is_never_played_from(gui, line):
    only_error(gui.ask("position startpos", line))
    gui.send("go depth 1")
    assert bestmoves(gui.until("bestmove")) == ["resign"]
    assert len(errors(gui.ask("d", "moves", "eval", "go perft 1"))) == 4
    assert gui.go("startpos", "depth 1").move in START_MOVES


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("setoption", "form"),
        ("setoption name Nothing value 1", "Nothing"),
        ("setoption name Threads value 1025", "1 to 1024"),
        ("setoption name Threads value 0", "1 to 1024"),
        ("setoption name Threads", "Threads"),
        ("setoption name Threads value " + "9" * 5000, "Threads"),
        ("setoption name Threads value ２", r"\uff12"),  # noqa: RUF001
        ("setoption name Searcher value nobody", "alphabeta"),
        ("setoption name USI_Ponder value maybe", "true or false"),
        ("setoption name LogFile value no/such/folder/log", "LogFile"),
        ("go perft", "perft needs a whole number"),
        ("go perft x", "perft needs a whole number"),
        ("go perft -1", "negative"),
        ("go perft 65", "64"),
        ("xyzzy", "xyzzy"),
        (b"\x81\x00\xff", "no text"),
        ("x" * 3_000_000, "1 MB"),
    ],
    ids=short_id,
)
def test_a_bad_line_gets_one_error(gui, line, cause):
    assert cause in only_error(gui.ask("position startpos", line))


def test_a_rejected_option_keeps_its_value(gui):
    only_error(gui.ask("setoption name DepthLimit value 2", "setoption name DepthLimit value -1"))
    assert gui.go("startpos", "byoyomi 600000").last("depth") == 2
    gui.configure({"DepthLimit": 0})


@pytest.mark.parametrize(
    "line",
    [
        "go depth x",
        "go depth",
        "go nodes 1e3",
        "go nodes -5",
        "go movetime nan",
        "go btime x wtime y byoyomi 100",
        "go depth byoyomi 100",
        "go depth 1 searchmoves 1a1b zzz",
        b"go byoyomi 100 \xff\x00",
    ],
)
def test_a_bad_go_still_gets_its_move(gui, line):
    gui.send("position startpos", line)
    lines = gui.until("bestmove")
    assert len(errors(lines)) == 1
    assert bestmoves(lines)[0] in START_MOVES


@pytest.mark.parametrize(
    "limits",
    ["depth 0", "nodes 0", "movetime 0.9", "btime -5 wtime -5", "btime 0 byoyomi 0", f"depth 1 btime {'9' * 5000}"],
    ids=short_id,
)
def test_extreme_limits_are_no_error(gui, limits):
    answer = gui.go("startpos", limits)
    assert answer.move in START_MOVES
    assert not errors(answer.lines)


def test_memory_that_cannot_be_had_leaves_the_old_table(gui):
    for _ in range(2):
        assert "USI_Hash stays 4" in only_error(gui.ask("setoption name USI_Hash value 1048576"))
    assert gui.ask() == []
    assert gui.go("startpos", "depth 3").last("depth") == 3


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_log_on_a_full_disk_is_given_up(gui):
    lines = gui.ask("setoption name LogFile value /dev/full") + gui.ask()
    assert "LogFile cannot be written" in only_error(lines)


def test_the_highest_move_number_can_be_played_past(launch):
    gui = launch().start()
    gui.send("position sfen 4k4/9/9/9/9/9/9/9/4K4 b G 1000000 moves 5i5h", "go depth 2")
    assert not errors(gui.until("bestmove"))


def test_a_fault_in_the_engine_itself_still_gets_a_move(launch):
    gui = launch({"breaks": "import engine.core.answer\nengine.core.answer.playable = None"}).start()
    for _ in range(2):
        gui.send("position startpos", "go depth 2")
        lines = gui.until("bestmove")
        assert errors(lines)[0].startswith("internal fault: TypeError")
        assert bestmoves(lines)[0] in legal_moves("startpos")
