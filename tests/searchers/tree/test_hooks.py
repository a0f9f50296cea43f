"""The tree's parts as functions."""

import math
from dataclasses import replace

import pytest
from random_games import MATSURI, START, play
from support import errors, legal_moves

from cython_ext import Position
from engine import Engine
from searchers.tree import PRESETS, HookError, Mix, PGame, grow


def ucb1(c):
    def score(node, edge):
        if not edge.visits:
            return math.inf
        return edge.value + c * math.sqrt(2 * math.log(node.visits)) / math.sqrt(edge.visits)

    return score


@pytest.mark.parametrize(
    ("game", "preset", "simulations"),
    [(PGame(5, 8, seed=3), "uct", 3000), (Position(), "uct", 300), (Position(MATSURI), "uct-minimax", 300)],
)
def test_a_python_copy_of_ucb1_grows_the_built_ins_tree(game, preset, simulations):
    mix = PRESETS[preset]
    built_in, copy = (
        grow(game, each, simulations=simulations, branches=10**6, megabytes=16)
        for each in (mix, replace(mix, selection=ucb1(mix.c)))
    )
    assert copy == built_in and built_in.depth > 1


def test_a_python_copy_of_the_mean_grows_the_built_ins_tree():
    mixes = Mix(), Mix(backup=lambda edge, result, replies: edge.mean)
    assert len({grow(PGame(4, 8, seed=1), mix, simulations=500, megabytes=4) for mix in mixes}) == 1


def test_a_leaf_hook_decides_the_move():
    def likes_the_lance(position, thread):
        return 0.5 + 0.4 * (position.piece_at("1h") == "L") * (1 - 2 * position.turn)

    assert str(grow(Position(), Mix(leaf=likes_the_lance, c=0.1), simulations=200, megabytes=4).move) == "1i1h"


def test_a_prior_hook_steers_puct():
    def prior(position, moves, thread):
        return [100 if str(move) == "9g9f" else 1 for move in moves]

    mix = Mix(leaf=lambda position, thread: 0.5, prior=prior, exploration="puct")
    assert str(grow(Position(), mix, simulations=100, megabytes=4).move) == "9g9f"


def test_parts_in_cython(primitives):
    growth = grow(PGame(4, 8, seed=1), Mix(selection=primitives.FewestVisits()), simulations=400, megabytes=4)
    assert [child.visits for child in growth.root.children] == [100] * 4
    with Engine(EvalFile=primitives.Pawns, USI_Hash=1, plugins=False) as engine:
        result = engine.analyse(play(START, "7g7f 4c4d"), depth=1)
    assert (str(result.move), result.score) == ("8h4d", 100)


@pytest.mark.parametrize(
    ("part", "hook", "words"),
    [
        ("selection", lambda node, edge: math.nan, "returned nan"),
        ("selection", lambda node, edge: "x", "returned 'x', not a number"),
        ("leaf", lambda position, thread: 2, "returned 2, not a win rate"),
        ("leaf", lambda position, thread: [][0], "raised IndexError"),
        ("prior", lambda position, moves, thread: [1], "not a list of 30 weights"),
        ("prior", lambda position, moves, thread: [-1] * len(moves), "returned -1"),
        ("backup", lambda edge, result, replies: None, "returned None"),
    ],
)
def test_a_fault_names_its_hook(part, hook, words):
    with pytest.raises(HookError, match=f"the {part} hook <lambda> .*{words}"):
        grow(Position(), Mix(**{"leaf": "evaluate", part: hook}), simulations=50, megabytes=4)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("body", "words"), [("1 / 0", "raised ZeroDivision"), ("time.sleep(60)", "has not returned")])
@pytest.mark.parametrize("parts", ["selection=rule", "leaf='network', network=rule"])
def test_in_a_game_a_fault_gets_one_error_and_a_legal_move(launch, threads, body, words, parts):
    source = f"""
        import time
        from searchers.tree import Mix, TreeSearcher

        def rule(*arguments):
            return {body}

        class Mine(TreeSearcher):
            name = "mine"
            mix = Mix({parts})
    """
    gui = launch({"mine": source}).start(Searcher="mine", Threads=threads)
    answer = gui.go("startpos", "movetime 150", 20)
    assert answer.move in legal_moves("startpos")
    assert [" rule " in error and words in error for error in errors(answer.lines)] == [True]
