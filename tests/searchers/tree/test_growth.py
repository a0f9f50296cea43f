"""`grow` on a caller's game, and its result."""

import copy
import pickle
import warnings

import pytest

from searchers.tree import Branch, Growth, Mix, grow


class Race:
    """Whoever plays 0 has lost. Otherwise it goes on and on."""

    def __init__(self):
        self.played = []

    def moves(self):
        return range(3)

    def play(self, move):
        self.played.append(move)

    def undo(self):
        self.played.pop()

    def outcome(self):
        return 1 if self.played[-1:] == [0] else 0.5 if len(self.played) == 30 else None

    def key(self):
        return tuple(self.played)


def test_a_missing_value_is_named_where_the_leaf_needs_it():
    with pytest.warns(UserWarning, match=r"value\(\), which Race lacks"):
        grow(Race(), "uct-eval", simulations=5)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        grow(Race(), "uct", simulations=5)


@pytest.mark.parametrize("method", ["value", "moves", "outcome", "key"])
@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_leaves_the_game_as_it_was(method, error):
    def failing(game):
        if len(game.played) > 3:
            raise error
        return getattr(Race, method, lambda _: 0.5)(game)

    game = type("Failing", (Race,), {"value": lambda _: 0.5, method: failing})()
    game.play(2)
    with pytest.raises(error):
        grow(game, "uct-eval", simulations=1000)
    assert game.played == [2]


def test_a_loss_needs_all_moves():
    class Trap(Race):
        """Of the first moves, only 1 does not lose to the reply."""

        def outcome(self):
            return None if len(self.played) < 2 else 0.5 if self.played[0] == 1 else 0

        def value(self):
            return 0.5

    root = grow(Trap(), Mix(leaf="evaluate"), simulations=1).root
    assert [(child.proven, child.value) for child in root.children] == [(True, 0)]
    assert not root.proven


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda growth: pickle.loads(pickle.dumps(growth))])
def test_the_longest_line_can_be_copied(duplicate):
    root = Branch([0], 1, 0.5, False, ())
    for ply in range(250):
        root = Branch([ply], ply, 0.5, False, (root, Branch("aside", 1, 0.1, True, ())))
    twin = duplicate(growth := Growth(root, 1, 2, 250, 4))
    assert twin == growth and twin.root.move is not root.move
