import pytest

from engine.tools.learn import log as logs
from engine.tools.learn import schedule
from engine.tools.learn.log import ANCHOR, MEASURED, PROMOTED, REJECTED, Log, Run, read_log
from engine.tools.learn.plot import plot, points_of
from engine.tools.learning.gate import Tally
from engine.tools.learning.records import DataError, Game

VERSION_1 = """\
{"magic": "kodachi learning log", "version": 1}
{"run": {"id": "a", "core_seconds": 7200, "positions": 5000, "nodes": 60, "stalled_since": 3600}}
{"test": {"wins": 3, "losses": 1, "draws": 0, "pairs": [0, 0, 1, 0, 1], "kind": "gate", "verdict": "promoted", \
"candidate": "new", "opponent": "old", "nodes": 600, "core_seconds": 3600}}
"""


def result(verdict, candidate="new", opponent="old", **more):
    return logs.Test(3, 1, 0, [0, 0, 1, 0, 1], verdict=verdict, candidate=candidate, opponent=opponent, **more)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n\r\n")])
def test_the_format_is_fixed(tmp_path, encoding, newline):
    (tmp_path / "log").write_bytes(VERSION_1.replace("\n", newline).encode(encoding))
    log = read_log(tmp_path / "log")
    assert log == Log([Run("a", 7200, 5000, 60, 3600, [result(PROMOTED, nodes=600, core_seconds=3600)])])
    log.write(tmp_path / "log")
    assert (tmp_path / "log").read_text() == VERSION_1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("kodachi learning", "other", "line 1"),
        ('"version": 1', '"version": 9', "version 9"),
        ("7200", '"7200"', "line 2"),
        ("7200", "-1", "line 2"),
        ('"id": "a", ', "", "line 2"),
        ("[0, 0, 1, 0, 1]", "[2]", "line 3"),
        (": 3600}}\n{", ": 36\n{", "line 2"),
    ],
)
def test_damage_is_named(tmp_path, old, new, cause):
    (tmp_path / "log").write_text(VERSION_1.replace(old, new))
    with pytest.raises(DataError, match=cause):
        read_log(tmp_path / "log")


def test_hours_add_up_and_none_counts_twice():
    log = Log([Run("a", 3600, 10), Run("b", 3600, 10)])
    log.merge(Log([Run("a", 1800, 5), Run("b", 7200, 20, tests=[result(PROMOTED, core_seconds=1800)]), Run("c", 900)]))
    assert str(log) == "3.25 core-hours, 30 positions, 1 promoted"
    assert [hours for hours, _ in log.finished_tests()] == [1.5]


def test_only_promotions_make_ancestors():
    tests = [result(PROMOTED, "c", "b"), result(PROMOTED, "b", "a"), result(REJECTED, "c", "x")]
    log = Log([Run(tests=[*tests, result(MEASURED, "c", "y")])])
    assert (log.ancestors("c"), log.ancestors("a")) == ({"a", "b"}, set())


def test_a_test_against_a_network_that_is_rated_later_is_plotted_from_that_rating():
    points = points_of(Log([Run(tests=[result(REJECTED, "newer", "new")]), Run(tests=[result(PROMOTED)])]))
    assert points[REJECTED][0][1] == pytest.approx(2 * points[PROMOTED][1][1]) == pytest.approx(382, abs=1)


def test_a_clean_sweep_can_be_plotted():
    sweep = logs.Test(4, 0, 0, [0, 0, 0, 0, 2], verdict=PROMOTED)
    assert plot(Log([Run(tests=[sweep, result(REJECTED), logs.Test()])])).startswith(b"\x89PNG")


def test_the_gate_wants_more_than_a_plus_score():
    def verdict(pairs, most_games=8000):
        tally = Tally()
        for results in pairs:
            tally.add(*(Game("", b"", for_black) for for_black in results))
        return tally.has_passed(most_games)

    won, split, lost = [(1, -1)], [(1, 1)], [(-1, 1)]
    assert verdict(won * 27 + split * 50 + lost * 23) is None
    assert verdict(won * 27 + split * 50 + lost * 23, 200) is False
    assert verdict(won * 300 + split * 500 + lost * 200) is True
    assert verdict(won * 500 + split * 1000 + lost * 500) is False


def test_every_third_promotion_meets_the_fixed_opponent():
    run, due = Run(), []
    for verdict in (PROMOTED, PROMOTED, REJECTED, PROMOTED, MEASURED, REJECTED, PROMOTED):
        run.tests.append(result(verdict, **({"kind": ANCHOR} if verdict == MEASURED else {})))
        due.append(schedule.is_anchor_due(run))
    assert due == [False, False, False, True, False, False, False]


def test_tests_come_less_often_as_the_hours_add_up():
    waits = [schedule.next_gate_at(Log([Run(core_seconds=hours * 3600), Run()]), 360) for hours in (0, 4, 100)]
    assert waits == [360, 900, 1800]


@pytest.mark.parametrize(("failures", "earlier", "deeper"), [(3, 0, True), (2, 0, False), (3, 10**5, False)])
def test_a_long_stall_deepens_the_search(failures, earlier, deeper):
    run = Run(core_seconds=4000, stalled_since=1000, tests=[result(REJECTED, core_seconds=2000)] * failures)
    assert schedule.needs_deeper_search(Log([Run(core_seconds=earlier), run])) == deeper


def test_the_nodes_double_up_to_their_limit():
    assert [*map(schedule.deeper, (120, 1500, 6000))] == [1200, 3000, 10_000]


def test_self_play_is_quicker_once_the_line_has_deepened():
    assert [*map(schedule.self_play_nodes, (120, 1200, 10_000))] == [120, 240, 2000]


def test_the_learning_rate_halves_as_the_hours_of_all_runs_grow_fourfold():
    logs = [Log([Run(core_seconds=seconds), Run(core_seconds=seconds)]) for seconds in (0, 1350, 5400, 21600)]
    assert list(map(schedule.rate_share, logs)) == [1, 1, 0.5, 0.25]
