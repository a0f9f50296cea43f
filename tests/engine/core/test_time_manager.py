import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from cython_ext import Color
from engine.core.time_manager import TimeOptions, time_budget
from engine.usi.parsing import parse_go

DELAY = 120


def budget(text, side=Color.BLACK, delay=DELAY, **options):
    return time_budget(parse_go(text).limits, side, TimeOptions(delay, **options))


@given(
    main=st.integers(-5000, 10**7),
    increment=st.sampled_from([0, 20, 100, 10_000]),
    byoyomi=st.sampled_from([0, 20, 100, 30_000]),
    moves=st.integers(0, 50),
    delay=st.integers(0, 10_000),
)
@example(main=0, increment=0, byoyomi=100, moves=0, delay=5000)
def test_the_answer_is_due_before_the_flag_falls(main, increment, byoyomi, moves, delay):
    clocks = f"btime {main} binc {increment} byoyomi {byoyomi} movestogo {moves}"
    optimum, maximum, deadline = budget(clocks, delay=delay)
    assert 0 < (optimum or maximum) <= maximum < deadline <= max(6, main + increment + byoyomi - 5)


def test_each_side_reads_its_own_clock():
    assert budget("btime 500 wtime 600000 winc 9000") == budget("wtime 500 btime 1", Color.WHITE)


def test_byoyomi_is_spent_but_for_the_network_delay():
    assert budget("btime 0 byoyomi 10000")[:2] == (None, 10000 - DELAY)
    assert budget("btime 0 byoyomi 100").maximum >= 75


def test_the_smallest_limit_wins():
    assert budget("btime 600000 byoyomi 10000 movetime 300")[:2] == (None, 300)
    assert budget("btime 0 byoyomi 300 movetime 10000") == budget("btime 0 byoyomi 300")
    assert budget("depth 5") is None


def test_an_only_move_takes_little_time():
    assert time_budget(parse_go("byoyomi 30000").limits, Color.BLACK, DELAY, only_move=True).maximum == 250


@pytest.mark.parametrize(("main", "increment"), [(3000, 0), (10_000, 0), (600_000, 0), (1000, 100), (0, 5000)])
def test_a_long_game_uses_most_of_the_clock_and_never_all(main, increment):
    """Every move takes twice its optimum, or all it may, and three milliseconds on the way."""
    left = main
    for _ in range(160):
        optimum, maximum, _ = budget(f"btime {left:.0f} binc {increment}")
        left += increment - min(2 * optimum, maximum) - 3
        assert left > 15
    assert left < (main + 160 * increment) / 5


@pytest.mark.parametrize(("byoyomi", "delay", "thought"), [(30, 20, 10), (50, 120, 26), (100, 120, 76), (30, 0, 20)])
def test_a_short_byoyomi_leaves_room_for_a_stall(byoyomi, delay, thought):
    assert budget(f"byoyomi {byoyomi}", delay=delay).maximum == thought
