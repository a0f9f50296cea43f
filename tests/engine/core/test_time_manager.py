import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from cython_ext import Color
from engine.core.time_manager import TimeOptions, time_budget
from engine.usi.parsing import parse_go

DELAY = 120


def budget(text, side=Color.BLACK, delay=DELAY, in_hands=4, **options):
    return time_budget(parse_go(text).limits, side, TimeOptions(delay, **options), in_hands=in_hands)


@given(
    main=st.integers(-5000, 10**7),
    increment=st.sampled_from([0, 20, 100, 10_000]),
    byoyomi=st.sampled_from([0, 20, 100, 30_000]),
    moves=st.integers(0, 50),
    delay=st.integers(0, 10_000),
    options=st.fixed_dictionaries(
        {},
        optional={
            "NetworkDelay2": st.integers(0, 10_000),
            "MinimumThinkingTime": st.integers(0, 100_000),
            "SlowMover": st.integers(1, 1000),
            "in_hands": st.integers(0, 38),
        },
    ),
)
@example(main=0, increment=0, byoyomi=100, moves=0, delay=5000, options={})
def test_the_answer_is_due_before_the_flag_falls(main, increment, byoyomi, moves, delay, options):
    clocks = f"btime {main} binc {increment} byoyomi {byoyomi} movestogo {moves}"
    optimum, maximum, deadline, minimum = budget(clocks, delay=delay, **options)
    assert minimum <= maximum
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
    assert time_budget(parse_go("byoyomi 30000").limits, Color.BLACK, TimeOptions(DELAY), only_move=True).maximum == 250


def test_full_hands_get_more_time_but_empty_ones_still_spend_the_byoyomi():
    fischer = [budget("btime 600000 binc 2000", in_hands=pieces).optimum for pieces in (0, 4, 10, 30)]
    assert [optimum / fischer[1] for optimum in fischer] == pytest.approx([0.5, 1, 1.75, 1.75])
    assert budget("btime 20000 byoyomi 10000", in_hands=0).optimum > 10000


@pytest.mark.parametrize("in_hands", [4, 20])
@pytest.mark.parametrize(("main", "increment"), [(3000, 0), (10_000, 0), (600_000, 0), (1000, 100), (0, 5000)])
def test_a_long_game_uses_most_of_the_clock_and_never_all(main, increment, in_hands):
    """Every move takes three times its optimum, or all it may, and three milliseconds on the way."""
    left = main
    for _ in range(160):
        optimum, maximum, *_ = budget(f"btime {left:.0f} binc {increment}", in_hands=in_hands)
        left += increment - min(3 * optimum, maximum) - 3
        assert left > 15
    assert left < (main + 160 * increment) / 5


@pytest.mark.parametrize(("byoyomi", "delay", "thought"), [(30, 20, 10), (50, 120, 26), (100, 120, 76), (30, 0, 20)])
def test_a_short_byoyomi_leaves_room_for_a_stall(byoyomi, delay, thought):
    assert budget(f"byoyomi {byoyomi}", delay=delay).maximum == thought


def test_network_delay2_is_kept_back_only_where_the_flag_would_fall():
    assert budget("btime 0 byoyomi 10000", NetworkDelay2=1120).maximum == 10000 - 1120
    assert budget("btime 600000 byoyomi 10000", NetworkDelay2=1120) == budget("btime 600000 byoyomi 10000")


def test_the_minimum_thinking_time_counts_the_delay_and_yields_to_the_clock():
    assert budget("btime 20000", MinimumThinkingTime=2000).minimum == 2000 - DELAY
    assert budget("btime 1000", MinimumThinkingTime=2000).maximum == 1000 - DELAY
    assert budget("movetime 100", MinimumThinkingTime=2000) == budget("movetime 100")


@pytest.mark.parametrize("percent", [50, 200])
def test_slow_mover_scales_an_average_move(percent):
    usual = budget("btime 600000 binc 2000").optimum
    assert budget("btime 600000 binc 2000", SlowMover=percent).optimum == pytest.approx(usual * percent / 100)
