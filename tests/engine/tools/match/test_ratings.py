import math
import random

import pytest

from engine.records.game import Result
from engine.tools.match.ratings import Sprt, ratings
from engine.tools.match.results import GameSummary, scores
from engine.tools.match.schedule import ScheduledGame, pairings, schedule
from searchers.score import Score


def both_ways(table):
    return table | {(b, a): Score(score.losses, score.wins, score.draws) for (a, b), score in table.items()}


def summary(points):
    return GameSummary(Result(points, ""))


def results_of(points):
    """From the second player's points in each game."""
    games = zip(schedule([(0, 1)], len(points)), points, strict=False)
    return {game: summary(point if game.black else 1 - point) for game, point in games}


def test_three_wins_in_four_are_191_elo_with_wilsons_interval():
    assert str(Score(70, 20, 10)) == "+70 -20 =10, Elo +191 (+113 to +269)"


def test_scores_count_both_colours():
    results = {
        ScheduledGame(0, 0, 1): summary(0),
        ScheduledGame(0, 1, 0): summary(1),
        ScheduledGame(1, 0, 1): summary(0.5),
    }
    assert scores(results) == {(1, 0): Score(2, 0, 1), (0, 1): Score(0, 2, 1)}


def test_a_ladder_adds_up_its_steps_and_their_variances():
    step = Score(30, 10, 0)
    anchor, second, third = ratings(3, both_ways({(1, 0): step, (2, 1): step}))
    margin = 1.96 * 400 / math.log(10) / math.sqrt(40 * 0.75 * 0.25)
    assert anchor == (0, 0)
    assert second == pytest.approx((step.elo(), margin))
    assert third == pytest.approx((2 * step.elo(), math.sqrt(2) * margin))


def test_a_round_robin_finds_the_strengths_that_explain_it():
    table = both_ways({(1, 0): Score(20, 10, 0), (2, 1): Score(20, 10, 0), (2, 0): Score(24, 6, 0)})
    assert [rating.elo for rating in ratings(3, table)] == pytest.approx([400 * math.log10(n) for n in (1, 2, 4)])


def test_clean_sweeps_have_finite_ratings():
    table = both_ways({(player + 1, player): Score(40, 0, 0) for player in range(11)})
    assert ratings(12, table)[-1].elo == pytest.approx(11 * 400 * math.log10(40.5 / 0.5))


def test_a_ladder_pairs_neighbours_and_a_round_robin_everyone():
    assert pairings(3, ladder=True) == [(0, 1), (1, 2)]
    assert pairings(3, ladder=False) == [(0, 1), (0, 2), (1, 2)]


def test_the_sprt_of_wins_alone_is_the_ratio_of_the_expected_scores():
    expected = 1 / (1 + 10 ** (-100 / 400))
    assert Sprt(0, 100).llr(results_of([1] * 21)) == pytest.approx(10 * math.log(expected / 0.5), rel=0.01)


def test_the_sprt_takes_games_or_their_pentanomial_counts():
    games = results_of([1, 1, 1, 0.5, 0, 1, 1, 0])
    assert Sprt(0, 100).llr(games) == Sprt(0, 100).llr_of_pairs({1: 1, 0.75: 1, 0.5: 2}) > 0


@pytest.mark.parametrize(("chance", "verdict"), [(0.5, "H0"), (0.64, "H1")])
def test_the_sprt_is_rarely_wrong(chance, verdict):
    rng, sprt = random.Random(1), Sprt(0, 100)

    def run():
        points = []
        while not (found := sprt.verdict(sprt.llr(results_of(points)))):
            points += [int(rng.random() < chance) for _ in range(10)]
        return found

    assert [run() for _ in range(40)].count(verdict) >= 35
