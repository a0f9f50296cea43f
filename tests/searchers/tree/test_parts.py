import math
from dataclasses import replace

import pytest
from paper_games import Paper, at, visits

from cython_ext import Position
from searchers.tree import PRESETS, Mix, grow

GREEDY = Mix(leaf="evaluate", expansion="all", exploration="none")


def near(value):
    return pytest.approx(value, abs=1e-4)


def two_plies():
    """For the root's player: a looks like 0.7 and is worth 0.6; b looks like 0.4 and is worth 0.2."""
    return Paper(
        {"root": "a b", "a": "a1 a2", "b": "b1 b2"}, {"a": 0.3, "b": 0.6, "a1": 0.6, "a2": 0.9, "b1": 0.2, "b2": 0.8}
    )


def arms():
    """Worth 0.6 and 0.4 to the root's player, however deep one looks."""
    return Paper({"root": "a b"}, {"a": 0.4, "b": 0.6})


# Leaves


def test_evaluating_takes_the_best_child():
    growth = grow(two_plies(), Mix(leaf="evaluate"), simulations=2)
    assert (at(growth, "a").value, at(growth, "b").value) == (near(0.6), near(0.2))


@pytest.mark.parametrize(
    ("leaf", "depth", "value"), [("quiescence", 3, 0.7), ("alphabeta", 1, 0.7), ("alphabeta", 2, 0.6)]
)
def test_a_searching_leaf_looks_as_deep_as_it_is_told(leaf, depth, value):
    """A Python game has no captures, so its quiescence is its value."""
    game = Paper({**two_plies().children, "root": "r", "r": "a b"}, two_plies().values)
    growth = grow(game, Mix(leaf=leaf, leaf_depth=depth), simulations=1)
    assert at(growth, "r").value == near(1 - value)


def test_a_margin_leaves_the_best_child_exact():
    mix = replace(GREEDY, leaf="alphabeta", leaf_depth=2, backup="minimax")
    exact, hasty = (grow(two_plies(), replace(mix, margin=margin), simulations=1) for margin in (30_000, 1))
    assert (at(exact, "a").value, at(exact, "b").value) == (near(0.6), near(0.2))
    assert at(hasty, "a").value == near(0.6)
    assert 0.2 - 1e-4 <= at(hasty, "b").value < 0.6


def coin():
    """After r, a random reply wins one time in four for the root's player."""
    return Paper(
        {"root": "r", "r": "w x y z"}, {"w": 0.9, "x": 0.1, "y": 0.1, "z": 0.1}, {"w'": 0, "x'": 1, "y'": 1, "z'": 1}
    )


@pytest.mark.parametrize(("leaf", "value"), [("playout", 0.25), ("cut-playout", 0.3)])
def test_playouts_average_over_random_moves(leaf, value):
    growth = grow(coin(), Mix(leaf=leaf, playout_depth=1, expansion="never"), simulations=3000)
    assert at(growth, "r").value == pytest.approx(value, abs=0.03)


def test_a_rule_playout_has_no_chance_in_it():
    """A Python game rates all moves alike, so the rule takes the first."""
    mix = Mix(leaf="rule-playout", playout_depth=1)
    assert [at(grow(coin(), mix, simulations=1, seed=seed), "r").value for seed in range(5)] == [near(0.9)] * 5


# Expansion


def test_one_child_or_all():
    assert visits(grow(two_plies(), Mix(leaf="evaluate"), simulations=1).root) == {"a": 1}
    growth = grow(two_plies(), GREEDY, simulations=1)
    assert (visits(growth.root), visits(at(growth, "a"))) == ({"a": 2, "b": 1}, {"a1": 1, "a2": 1})


@pytest.mark.parametrize(("expansion", "first_node"), [("one", 2), ("delayed", 6)])
def test_a_node_is_made_after_enough_visits(expansion, first_node):
    mix = Mix(leaf="cut-playout", expansion=expansion, expand_after=5)
    nodes = [grow(Paper({}), mix, simulations=count).nodes for count in (first_node - 1, first_node)]
    assert nodes == [1, 2]


def test_monte_carlo_has_no_tree_and_shares_playouts_equally():
    growth = grow(two_plies(), replace(PRESETS["montecarlo"], leaf="cut-playout"), simulations=100)
    assert (growth.nodes, visits(growth.root), growth.move) == (1, {"a": 50, "b": 50}, "a")


# Backup


@pytest.mark.parametrize(("backup", "value"), [("mean", 0.65), ("minimax", 0.6), ("blend", 0.75 * 0.65 + 0.25 * 0.6)])
def test_backup(backup, value):
    """The samples under a are its own 0.7, and then the 0.6 of its best reply."""
    assert at(grow(two_plies(), replace(GREEDY, backup=backup, blend=0.25), simulations=1), "a").value == near(value)


def test_a_win_needs_one_move_and_a_loss_needs_all():
    game = Paper({"root": "a b", "a": "a1 a2", "b": "b1 b2"}, outcomes={"a1": 1, "a2": 0, "b1": 1, "b2": 1})
    growth = grow(game, replace(GREEDY, exploration="ucb1"), simulations=100)
    assert growth.simulations == 2
    assert [(branch.move, branch.value, branch.proven) for branch in growth.root.children] == [
        ("b", 1, True),
        ("a", 0, True),
    ]
    assert growth.root.proven


# Exploration


def ucb1_visits(simulations, weight):
    """The formula, for `arms`, which start with one visit each."""
    counts = {"a": 1, "b": 1}
    for t in range(simulations):
        bonus = {arm: weight(t) * math.sqrt(2 * math.log(max(t, 1)) / count) for arm, count in counts.items()}
        counts["a" if 0.6 + bonus["a"] >= 0.4 + bonus["b"] else "b"] += 1
    return counts


@pytest.mark.parametrize(
    ("exploration", "weight"), [("ucb1", lambda t: 0.5), ("none", lambda t: 0), ("annealed", lambda t: 0.5 - t / 200)]
)
def test_exploration_follows_its_formula(exploration, weight):
    growth = grow(arms(), replace(GREEDY, exploration=exploration, c=0.5), simulations=100)
    assert visits(growth.root) == ucb1_visits(100, weight)


def test_fading_explores_less_below_the_root():
    game = Paper({"root": "r", "r": "a b"}, {"a": 0.4, "b": 0.6, "r": 0.6})
    steady, fading = (
        visits(at(grow(game, replace(GREEDY, exploration=name, c=c), simulations=100), "r"))
        for name, c in (("ucb1", 0.35), ("fading", 0.5))
    )
    assert steady == fading != visits(at(grow(game, replace(GREEDY, exploration="ucb1", c=0.5), simulations=100), "r"))


def test_priors_share_out_the_visits():
    """With so large a C the values hardly count. The scores differ by 1200 ln 1.5, so the priors are as 9 to 4."""
    mix = replace(GREEDY, exploration="priors", c=100, temperature=600)
    shares = visits(grow(arms(), mix, simulations=126).root)
    assert shares["a"] + 1 == pytest.approx(90, abs=1)


def test_best_first_never_tries_the_sacrifice_that_uct_minimax_finds():
    def sacrifice():
        children = {"root": "safe gift", "gift": "taken", "taken": "check", "check": "flight", "flight": "mate"}
        return Paper(children, {"safe": 0.4, "gift": 0.7, "taken": 0.3, "check": 0.7, "flight": 0.3}, {"mate": 0})

    narrow = sacrifice()
    assert grow(narrow, "bestfirst", simulations=200).move == "safe"
    assert "taken" not in narrow.visited
    growth = grow(sacrifice(), replace(PRESETS["uct-minimax"], c=0.3), simulations=200)
    assert (growth.move, growth.root.proven, growth.root.value) == ("gift", True, 1)


def test_depth_first_visits_as_uct_does_with_less_climbing():
    mix = replace(GREEDY, exploration="ucb1", c=0.3)
    plain, deep = (grow(arms(), replace(mix, descent=name), simulations=150) for name in ("root", "depth-first"))
    assert visits(deep.root) == visits(plain.root)
    assert at(deep, "a").value == near(0.6)
    assert deep.levels_climbed * 4 < plain.levels_climbed


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"leaf": "oracle"}, "leaf is one of"),
        ({"leaf_depth": 21}, "leaf_depth is from 1 to 20"),
        ({"c": math.nan}, "c is from"),
        ({"backup": "minimax"}, "one lucky playout"),
        ({"leaf": "evaluate", "expansion": "delayed"}, "needs a random leaf"),
        ({"descent": "depth-first", "backup": "blend"}, "needs backup mean"),
        ({"descent": "depth-first", "exploration": "priors"}, "cannot use exploration priors"),
    ],
)
def test_nonsense_is_refused_by_name(parts, cause):
    with pytest.raises(ValueError, match=cause):
        Mix(**parts)


def first_values(sfen, neglect):
    """Of the root's moves, and of the replies to the one that a single simulation opens."""
    root = grow(Position(sfen), replace(GREEDY, backup="minimax", neglect=neglect), simulations=1).root
    opened = next(child for child in root.children if child.children)
    others = [child for child in root.children if child is not opened]
    return ({str(child.move): child.value for child in children} for children in (others, opened.children))


def test_neglected_moves_are_not_made_and_start_below_the_best():
    sfen = "4k4/1r1b5/9/9/9/9/9/9/4K4 b Nnp 1"
    (_, judged), (_, guessed) = first_values(sfen, 30_000), first_values(sfen, 3)
    assert judged.keys() == guessed.keys()
    best = max(guessed, key=guessed.get)
    assert guessed[best] == judged[best]
    assert sum(guessed[move] != judged[move] for move in judged) > len(judged) / 2


def test_the_root_neglects_no_move():
    sfen = "4k4/1r1b5/9/9/9/9/9/9/4K4 b N 1"
    (judged, _), (also_judged, _) = first_values(sfen, 30_000), first_values(sfen, 3)
    assert len(judged) > 50
    assert also_judged == judged
