import pytest

from cython_ext import Color
from engine.tools.match.time_control import Clock, TimeControl


@pytest.mark.parametrize(
    ("time_control", "go", "timeout"),
    [
        (TimeControl(time=1000), "btime 700 wtime 1000 byoyomi 0", 700),
        (TimeControl(time=100, byoyomi=500, grace=7), "btime 0 wtime 100 byoyomi 500", 507),
        (TimeControl(time=1000, increment=50), "btime 750 wtime 1000 binc 50 winc 50", 800),
        (TimeControl(movetime=400, grace=7), "movetime 400", 407),
        (TimeControl(nodes=9, depth=2, grace=7), "nodes 9 depth 2", 7),
    ],
)
def test_the_clock_after_black_has_thought_for_300_ms(time_control, go, timeout):
    clock = Clock(time_control)
    clock.charge(Color.BLACK, 300)
    assert (clock.go_arguments(), clock.timeout_ms(Color.BLACK)) == (go, timeout)


@pytest.mark.parametrize(
    ("time_control", "timeouts"),
    [
        (TimeControl(time=400, grace=500), [600, 300, 0]),
        (TimeControl(byoyomi=200, grace=500), [600, 500, 400]),
        (TimeControl(time=100, increment=150, grace=500), [600, 450, 300]),
        (TimeControl(movetime=200, grace=500), [700, 700, 700]),
    ],
)
def test_moves_of_300_ms_use_up_the_grace_of_a_clock(time_control, timeouts):
    clock = Clock(time_control)
    for timeout in timeouts:
        clock.charge(Color.BLACK, 300)
        assert clock.timeout_ms(Color.BLACK) == timeout
        assert "-" not in clock.go_arguments()
