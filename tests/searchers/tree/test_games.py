"""Other games behind the Game interface."""

import runpy
import subprocess
import sys

import pytest
from paper_games import Paper, minimax

from engine.system.paths import CHECKOUT
from searchers.tree import PRESETS, PGame, grow


@pytest.mark.parametrize("mix", ["uct", "df-uct"])
def test_small_p_games_converge_on_the_minimax_move(mix):
    telling = 0
    for seed in range(40):
        game = PGame(3, 6, seed)
        values = minimax(game, 3)
        growth = grow(game, mix, simulations=20_000, seed=seed)
        assert values[growth.move] == max(values) == pytest.approx(growth.root.value, abs=0.01)
        telling += len(set(values)) > 1
    assert telling > 15


@pytest.mark.parametrize("mix", ["uct", "df-uct"])
def test_they_find_the_planted_move_without_a_proof(mix):
    for seed in range(5):
        game = PGame(4, 16, seed, planted=True)
        growth = grow(game, mix, simulations=150_000, seed=seed, branches=0)
        assert (growth.move, growth.root.proven) == (game.planted_move(), False)


@pytest.mark.parametrize("depth", [4, 5])
def test_the_planted_move_is_the_only_one_that_wins(depth):
    for seed in range(10):
        game = PGame(4, depth, seed, planted=True)
        assert minimax(game, 4) == [float(move == game.planted_move()) for move in range(4)]


def test_a_seed_fixes_the_game_and_the_search():
    first, again, other = (grow(PGame(8, 30, seed), simulations=2000) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: PGame(0, 5),
        lambda: PGame(5, 251),
        lambda: PGame(2, 2).push(2),
        lambda: PGame(2, 2).planted_move(),
        lambda: grow(PGame(2, 2)),
        lambda: grow(PGame(2, 2), "oracle", simulations=1),
        lambda: grow(PGame.__new__(PGame), simulations=1),
        lambda: grow(Paper({"root": ""}), simulations=1),
        lambda: grow(Paper({}, {"root": 7}), "bestfirst", simulations=1),
        lambda: grow(Paper({}, outcomes={"root'": -1}), simulations=1),
        lambda: grow(Paper({"root": " ".join(map(str, range(700)))}), simulations=1),
    ],
)
def test_misuse_raises(misuse):
    with pytest.raises(ValueError):
        misuse()


@pytest.mark.parametrize("method", ["moves", "play", "undo", "outcome", "key", "value"])
@pytest.mark.parametrize("calls", [0, 5])
def test_an_exception_in_a_python_game_reaches_its_caller(method, calls):
    game = Paper({"root": "a b", "a": "c d"})
    sound, left = getattr(game, method), iter(range(calls))

    def failing(*arguments):
        if next(left, None) is None:
            raise ZeroDivisionError(method)
        return sound(*arguments)

    setattr(game, method, failing)
    with pytest.raises(ZeroDivisionError, match=method):
        grow(game, "uct-minimax", simulations=50)


@pytest.mark.parametrize("mix", PRESETS)
def test_every_preset_plays_othello(mix):
    othello = runpy.run_path(str(CHECKOUT / "examples" / "othello.py"))
    game = othello["Othello"](6)
    assert grow(game, mix, simulations=8).move in game.moves()
    assert len(game.states) == 1


def test_the_tree_beats_chance_at_othello():
    othello = runpy.run_path(str(CHECKOUT / "examples" / "othello.py"))
    board = str(othello["play_against_chance"](6, "uct-minimax", 30, seed=1))
    assert board.count("x") > board.count("o")


@pytest.mark.parametrize(
    ("script", "arguments", "word"),
    [("df_uct.py", "--games 1 --playouts 200", "df-uct"), ("playouts.py", "--seconds 0.01", "times")],
)
def test_the_benchmarks_run(script, arguments, word):
    command = [sys.executable, "-m", f"examples.benchmarks.{script[:-3]}", *arguments.split()]
    assert word in subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=True).stdout
