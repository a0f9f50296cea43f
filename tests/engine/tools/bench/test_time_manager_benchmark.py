from engine.tools.match.time_control import TimeControl
from examples.benchmarks.time_manager import measure


def test_only_the_first_player_ponders_and_every_move_is_counted():
    pondering, plain, score = measure(TimeControl(increment=60_000, nodes=300), 2, 0)
    assert score.wins + score.losses + score.draws == 2
    assert 0 == plain.hits < pondering.hits < len(pondering.spent_ms)
    assert abs(len(plain.spent_ms) - len(pondering.spent_ms)) <= 2
    assert plain.forfeits == pondering.forfeits == 0
