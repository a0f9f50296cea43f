"""`engine.Engine` from Python, with no protocol in between."""

import subprocess
import sys
import threading
from queue import Queue

import pytest
from random_networks import Ours

from cython_ext import Handcrafted, Move, Position, Rules
from engine import Engine
from engine.core.results import Message
from engine.system.paths import CHECKOUT
from searchers import Limits, Line, Searcher, Spin

MATE_IN_ONE = "4k4/9/4P4/9/9/9/9/9/4K4 b G 1"
MATED = "4k4/4G4/4P4/9/9/9/9/9/4K4 w - 1"
PAWN_PUSH = Move("7g7f")
TIMEOUT = 60


def small_engine(**options):
    return Engine({"USI_Hash": 4, "EvalFile": "handcrafted", **options}, plugins=False)


@pytest.fixture
def engine():
    with small_engine() as engine:
        yield engine


def searcher(**hooks):
    return type("Plug", (Searcher,), {"name": "plug", **hooks})


def outcome(result):
    return result.move, result.lines, result.nodes


def test_the_package_loads_the_engine_only_when_asked():
    script = (
        "import sys, engine; assert 'cython_ext' not in sys.modules; engine.Engine(USI_Hash=1).close();"
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=CHECKOUT, text=True).split()
    assert "engine.core.engine" in modules
    assert not [name for name in modules if name.startswith(("engine.usi", "engine.cluster", "engine.tools"))]


def test_analyse_gives_data_and_prints_nothing(engine, capfd):
    result = engine.analyse(MATE_IN_ONE, depth=3)
    assert (result.move, result.lines[0].mate, result.errors) == (Move("G*5b"), 1, ())
    assert engine.analyse(MATED, depth=3).resigns
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("options", "limits", "megabytes"),
    [
        ({}, {"movetime": 20}, 2),
        ({"Threads": 2}, {"movetime": 20}, 3),
        ({}, {"movetime": 600}, None),
        ({}, {}, None),
        ({"USI_Ponder": True}, {"movetime": 20}, None),
        ({"Searcher": "minimax"}, {"movetime": 20}, None),
    ],
)
def test_only_a_short_search_by_alphabeta_keeps_to_a_part_of_the_table(monkeypatch, options, limits, megabytes):
    parts = []
    monkeypatch.setattr("engine.core.thinking.use_part", lambda _, part: parts.append(part))
    with small_engine(OpeningStyle="none", **options) as engine:
        engine.analyse(Position(), depth=1, **limits)
    assert parts == [megabytes]


def test_limits_are_keywords_or_a_searchers_limits(engine):
    position = Position()
    by_keyword = engine.analyse(position, depth=4, multipv=2)
    engine.new_game()
    assert outcome(engine.analyse(position, Limits(depth=4, multipv=2))) == outcome(by_keyword)
    assert [line.depth for line in by_keyword.lines] == [4, 4]
    assert engine.options["MultiPV"] == 1
    assert position.sfen() == Position().sfen()


def test_a_position_brings_its_own_rules(engine):
    last_move = Position("4k4/9/9/9/9/9/9/9/R3K4 b - 10", Rules(max_moves=10))
    assert engine.analyse(last_move, depth=3).score == 0
    assert engine.analyse(last_move.sfen(), depth=3).score > 0


def test_the_main_thread_thinks_and_every_thread_searches_its_own_position(engine):
    seen = {}

    def search(self, thread):
        seen[thread.thread_id] = (threading.current_thread(), thread.root_pos, thread.table)

    engine.configure(Searcher=searcher(search=search), Threads=3)
    engine.analyse(Position(), depth=1)
    threads, positions, tables = ({*map(id, column)} for column in zip(*seen.values(), strict=True))
    assert (sorted(seen), len(threads), len(positions), len(tables)) == ([0, 1, 2], 3, 3, 1)


@pytest.mark.parametrize(("limit", "release"), [("infinite", Engine.stop), ("ponder", Engine.ponderhit)])
def test_a_finished_search_shows_its_lines_and_holds_back_its_result(engine, limit, release):
    events = Queue()
    engine.configure(Searcher=searcher(think=lambda self, main: PAWN_PUSH))
    engine.go(Position(), on_progress=events.put, on_result=events.put, **{limit: True})
    while not (progress := events.get(timeout=TIMEOUT)).lines:
        pass
    assert progress.lines[0].pv == (PAWN_PUSH,)
    with pytest.raises(TimeoutError):
        engine.wait(0.01)
    release(engine)
    assert engine.wait(TIMEOUT) is events.get_nowait()
    release(engine)
    engine.wait(TIMEOUT)
    assert events.empty()


def test_ponderhit_starts_the_clock(engine):
    engine.go(Position(), ponder=True)
    engine.ponderhit(byoyomi=50)
    assert engine.wait(TIMEOUT).move in Position().legal_moves()


def test_each_go_gets_one_result_in_order(engine):
    results = []
    engine.go(Position(), infinite=True, searchmoves=[PAWN_PUSH], on_result=results.append)
    engine.go(MATE_IN_ONE, depth=2, on_result=results.append)
    engine.go(MATED, ponder=True, on_result=results.append)
    engine.close()
    assert [result.move for result in results] == [PAWN_PUSH, Move("G*5b"), None]


def test_a_callback_may_start_the_next_search_but_not_wait_for_it(engine):
    results, messages = Queue(), []
    engine.go(Position(), depth=1, on_result=lambda _: engine.go(MATE_IN_ONE, depth=2, on_result=results.put))
    assert results.get(timeout=TIMEOUT).move == Move("G*5b")
    with Engine(USI_Hash=1, plugins=False, on_message=messages.append) as other:
        other.go(Position(), depth=1, on_result=lambda _: other.analyse(Position(), depth=1))
        other.wait(TIMEOUT)
        assert ["a callback cannot wait" in message.text for message in messages if message.level == "error"] == [True]
        assert other.analyse(MATE_IN_ONE, depth=2).move == Move("G*5b")


def test_a_searcher_that_raises_plays_what_it_reported(engine):
    def think(self, main):
        main.report(Line((PAWN_PUSH,), 7))
        raise KeyError("lost")

    engine.configure(Searcher=searcher(think=think))
    result = engine.analyse(Position(), depth=1)
    assert (result.move, result.score) == (PAWN_PUSH, 7)
    assert ["searcher plug raised KeyError: 'lost'" in error for error in result.errors] == [True]


def test_a_searcher_that_hangs_plays_what_it_reported(engine):
    reported, released = threading.Event(), threading.Event()

    def think(self, main):
        main.report(Line((PAWN_PUSH,), 7))
        reported.set()
        released.wait()

    engine.configure(Searcher=searcher(think=think))
    engine.go(Position(), infinite=True)
    try:
        assert reported.wait(TIMEOUT)
        engine.stop()
        result = engine.wait(TIMEOUT)
    finally:
        released.set()
    assert (result.move, result.errors) == (PAWN_PUSH, ("searcher plug did not answer in time",))


def test_info_from_any_thread_arrives_before_the_result(engine):
    events = []
    engine.configure(Searcher=searcher(search=lambda self, thread: thread.info(thread.thread_id)), Threads=2)
    engine.analyse(Position(), depth=1)
    engine.go(Position(), depth=1, on_message=events.append, on_result=events.append)
    result = engine.wait(TIMEOUT)
    assert (sorted(events[:-1]), events[-1]) == ([Message("info", "0"), Message("info", "1")], result)


def test_solve(engine):
    result = engine.solve(MATE_IN_ONE)
    assert (result.status, result.moves) == ("mate", (Move("G*5b"),))
    assert engine.solve(Position()).status == "none"


def test_configure_takes_text_objects_and_a_new_searchers_own_options(engine):
    evaluation = Handcrafted()

    def think(self, main):
        return main.root_moves[self.settings["Pick"]]

    plug = searcher(think=think, options=[Spin("Pick", 0, 0, 9)])
    engine.configure({"hash": "2", "pick": 3}, Searcher=plug, EvalFile=evaluation)
    assert (engine.options["USI_Hash"], engine.evaluation) == (2, evaluation)
    assert engine.analyse(Position(), depth=1).move == Position().legal_moves()[3]


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"Thread": 2}, "no option Thread"), ({"Threads": 0}, "Threads"), ({"Ranks": 2}, "Ranks needs")],
)
def test_a_bad_option_sets_none(engine, options, cause):
    before = dict(engine.options)
    with pytest.raises(ValueError, match=cause):
        engine.configure(MultiPV=2, **options)
    assert engine.options == before


def test_a_network_that_cannot_be_loaded_is_refused(engine, tmp_path):
    with pytest.raises(ValueError, match=r"absent\.knet.*EvalFile stays handcrafted"):
        engine.configure(EvalFile=tmp_path / "absent.knet")
    assert engine.analyse(MATE_IN_ONE, depth=2).errors == ()


@pytest.mark.parametrize(
    ("limits", "error", "cause"),
    [
        ({}, ValueError, "needs a limit"),
        ({"depth": 1, "infinite": True}, ValueError, "needs a limit"),
        ({"nodes": -1}, ValueError, "nodes cannot be -1"),
        ({"depth": 1, "searchmoves": ["1a1b"]}, ValueError, "1a1b is no legal move"),
        ({"depth": "3"}, TypeError, "depth is a whole number"),
        ({"plies": 3}, TypeError, "no limit 'plies'"),
    ],
)
def test_bad_limits_are_refused(engine, limits, error, cause):
    with pytest.raises(error, match=cause):
        engine.analyse(Position(), **limits)


def test_close_ends_the_search_and_every_thread():
    before = set(threading.enumerate())
    with small_engine(Threads=3) as engine:
        engine.go(Position(), infinite=True)
        started = set(threading.enumerate()) - before
    for thread in started:
        thread.join(TIMEOUT)
    assert len(started) > 3 and not [thread for thread in started if thread.is_alive()]
    assert engine.wait().move in Position().legal_moves()
    with pytest.raises(RuntimeError, match="closed"):
        engine.go(Position(), depth=1)


@pytest.mark.parametrize("name", ["alphabeta", "hybrid"])
def test_two_engines_search_side_by_side_as_each_does_alone(tmp_path, name):
    (tmp_path / "other.knet").write_bytes(Ours(32).file)
    common = {"Searcher": name, "Seed": 1}
    setups = [common, {**common, "EvalFile": tmp_path / "other.knet", "MultiPV": 2, "USI_Hash": 8}]
    alone = []
    for options in setups:
        with small_engine(**options) as engine:
            alone.append(outcome(engine.analyse(Position(), nodes=50_000)))
    with small_engine(**setups[0]) as first, small_engine(**setups[1]) as second:
        for engine in (first, second):
            engine.go(Position(), nodes=50_000)
        assert [outcome(engine.wait(TIMEOUT)) for engine in (first, second)] == alone
    assert alone[0] != alone[1]


def test_one_engines_searchers_and_stop_are_not_anothers(engine):
    with small_engine(Searcher=searcher(think=lambda self, main: PAWN_PUSH)) as other:
        with pytest.raises(ValueError, match="plug"):
            engine.configure(Searcher="plug")
        for each in (engine, other):
            each.go(Position(), infinite=True)
        other.stop()
        other.wait(TIMEOUT)
    with pytest.raises(TimeoutError):
        engine.wait(0.05)
