"""Exploration `deepening`, which is `hybrid`'s."""

from dataclasses import replace
from itertools import pairwise

import pytest
from paper_games import Paper, at, minimax
from random_games import START, play

from cython_ext import Position
from searchers import Limits, analyse
from searchers.tree import PRESETS, PGame, grow

HYBRID = PRESETS["hybrid"]


def trap(plies):
    """`bait` looks best until it ends in a loss, that many plies on."""
    line = ["bait", *(f"n{ply}" for ply in range(1, plies + 1))]
    values = {name: 0.8 if ply % 2 else 0.2 for ply, name in enumerate(line)}
    children = {"root": "bait safe", **dict(pairwise(line))}
    return Paper(children, {**values, "safe": 0.5}, {line[-1]: 1 - plies % 2})


@pytest.mark.parametrize("plies", [5, 12, 30])
def test_a_leaf_deepens_until_it_sees_the_trap(plies):
    growth = grow(trap(plies), replace(HYBRID, expand_after=1000), simulations=100)
    assert (growth.move, at(growth, "bait").value, growth.nodes) == ("safe", 0, 1)


def test_only_a_candidate_grows_a_subtree():
    game = Paper({"root": "best near far"}, {"best": 0.4, "near": 0.403, "far": 0.6})
    growth = grow(game, replace(HYBRID, margin=20, expand_after=3), simulations=20)
    assert [bool(at(growth, move).children) for move in ("best", "near", "far")] == [True, True, False]


@pytest.mark.parametrize("expand_after", [1, 3, 100])
@pytest.mark.parametrize("margin", [1, 200, 30_000])
def test_it_finds_the_minimax_move(margin, expand_after):
    for seed in range(10):
        values = minimax(PGame(3, 6, seed), 3)
        growth = grow(PGame(3, 6, seed), replace(HYBRID, margin=margin, expand_after=expand_after), simulations=3000)
        assert values[growth.move] == max(values)


def test_a_line_goes_on_below_its_leaf():
    line = analyse(Position(START), Limits(nodes=100_000), "hybrid", settings={"TreeExpandAfter": 100}).lines[0]
    assert len(line.pv) > 4
    play(START, " ".join(map(str, line.pv)))


def test_every_line_of_multipv_has_its_own_score():
    """A refuted move has only a bound, which lies just below the best."""
    position = play(START, "7g7f 3c3d 8h2b+")
    scores = [line.score for line in analyse(position, Limits(nodes=100_000, multipv=4), "hybrid").lines]
    assert scores[3] < scores[0] - 400


def test_with_another_leaf_the_exploration_is_annealed():
    mix = replace(HYBRID, leaf="evaluate")
    one, other = (grow(PGame(4, 20, 1), each, simulations=300) for each in (mix, replace(mix, exploration="annealed")))
    assert one == other


def test_a_great_leaf_depth_does_not_keep_it_from_an_answer():
    lines = [
        analyse(Position(START), Limits(nodes=20_000), "hybrid", settings={"TreeLeafDepth": depth}).lines[0]
        for depth in (4, 20)
    ]
    assert lines[0].pv == lines[1].pv and len(lines[0].pv) > 4
