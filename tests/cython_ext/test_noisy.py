from statistics import mean, pstdev

import pytest
from evaluation_checks import incremental_scores
from random_games import MATSURI, varied_positions

from cython_ext import Handcrafted, Position
from cython_ext.noisy import NoisyEvaluation


def error_in(position, error, seed):
    exact = Handcrafted()
    return NoisyEvaluation(exact, error, seed).evaluator().evaluate(position) - exact.evaluator().evaluate(position)


def test_no_error_gives_the_exact_score():
    assert {error_in(position, 0, 1) for position in varied_positions(2, 40)} == {0}


def test_a_seed_always_gives_the_same_errors():
    assert len(set(incremental_scores(NoisyEvaluation(Handcrafted(), 300, 1), games=2))) > 100


@pytest.mark.parametrize("error", [30, 500])
def test_a_level_position_is_off_by_the_error_and_in_nobodys_favour(error):
    errors = [error_in(Position(), error, seed) for seed in range(500)]
    assert abs(mean(errors)) < 0.15 * error
    assert pstdev(errors) == pytest.approx(error, rel=0.15)


def test_the_bias_lasts_from_move_to_move():
    before, after = Position(MATSURI), Position(MATSURI)
    after.push("1d1e")
    pairs = [(error_in(before, 200, seed), -error_in(after, 200, seed)) for seed in range(200)]
    assert pstdev(first - second for first, second in pairs) < 0.7 * pstdev(first for first, _ in pairs)


def test_an_error_out_of_range_is_refused():
    with pytest.raises(ValueError, match="an error is from 0"):
        NoisyEvaluation(Handcrafted(), -1, 1)
