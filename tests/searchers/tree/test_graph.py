"""Shared nodes, cycles, and the tree's memory."""

import pytest
from paper_games import Paper, at
from random_games import MATSURI, START, play

from cython_ext import Move, Position, Rules, TranspositionTable, load_network
from searchers import Limits, analyse
from searchers.registry import create
from searchers.search import new_search
from searchers.tree import Mix, PGame, grow
from searchers.tree.presets import Uct, UctMinimax
from searchers.tree.reading import root_stats

BROAD = Mix(leaf="evaluate", expansion="all", backup="minimax", c=2)


def test_two_move_orders_reach_one_node():
    game = Paper({"root": "a b", "a": "both", "b": "both", "both": "x y"}, {"x": 0.2})
    growth = grow(game, BROAD, simulations=40)
    by_a, by_b = at(growth, "a both"), at(growth, "b both")
    assert by_a.children == by_b.children
    # The children start with a visit each, and the walk that made the node went no further.
    assert sum(child.visits for child in by_a.children) - 2 == (by_a.visits - 1) + (by_b.visits - 1) - 1


def test_two_move_orders_reach_one_node_in_shogi():
    position = Position("8k/9/9/9/9/9/P1P6/9/K8 b - 1")
    growth = grow(position, BROAD, simulations=400, branches=3000)
    one, other = at(growth, "9g9f 1a1b 7g7f"), at(growth, "7g7f 1a1b 9g9f")
    assert one.children
    assert [child[:3] for child in one.children] == [child[:3] for child in other.children]


@pytest.mark.parametrize("order", ["p q", "q p"])
def test_a_cycle_is_a_draw_only_on_the_path_that_has_it(order):
    """At n the root's player must go on to p, where the opponent has a strong `blow`.

    Coming from p, that is a repetition and a draw. Coming from q it is not, and the blow falls.
    """
    game = Paper({"root": order, "p": "n blow", "q": "n", "n": "p"}, {"blow": 0.1})
    growth = grow(game, BROAD, simulations=200)
    assert at(growth, "p n").value == 0.5
    assert at(growth, "p n").proven
    assert at(growth, "q n").value == pytest.approx(0.9, abs=1e-4)
    assert not at(growth, "q n").proven


@pytest.mark.parametrize("searcher", ["uct", "df-uct", "uct-minimax", "bestfirst", "hybrid"])
def test_repetition_and_declaration_are_judged_on_the_path(searcher):
    perpetual = play("8k/9/9/9/9/9/9/9/K7R w - 1", "1a2a 1i2i 2a1a 2i1i " * 2 + "1a2a 1i2i 2a1a")
    lines = analyse(perpetual, Limits(nodes=20_000, multipv=100), searcher).lines
    assert (lines[-1].pv, lines[-1].score) == ((Move("2i1i"),), -29000)
    # Wherever the White king goes, Black declares.
    lost = Position("RB2K2BR/GGSS1SS2/9/9/9/9/9/9/4k4 w 2P 1")
    assert analyse(lost, Limits(nodes=20_000), searcher).lines[0].mate == -2


@pytest.mark.parametrize("searcher", ["uct-eval", "uct-minimax", "hybrid"])
def test_a_proven_mate_is_reported_with_its_length(searcher):
    position = Position("3sks3/9/4S4/9/9/8B/9/9/9 b S2rb4g4n4l18p 1")
    best = analyse(position, Limits(nodes=3_000_000), searcher).lines[0]
    assert (best.mate, str(best.pv[0])) == (3, "1f5b+")


def think(searcher, position, table, nodes):
    search = new_search(position, Limits(nodes=nodes), table, load_network())
    return next(iter(search.lines_for(searcher.think(search.thread(0)))), None)


@pytest.mark.parametrize("kind", [Uct, UctMinimax])
def test_visits_survive_to_the_next_move_but_not_the_next_game(kind):
    searcher, table, position = create(kind, {"TreeC": 20}), TranspositionTable(64, 8), Position(START)
    searcher.clear()
    for move in think(searcher, position, table, 1_500_000).pv[:2]:
        position.push(move)

    def visits_at_once():
        think(searcher, position, table, 1)
        return sum(stats.visits for stats in root_stats(searcher._trees[0]))

    assert visits_at_once() > 3
    searcher.clear()
    assert visits_at_once() == 0


@pytest.mark.parametrize("mix", ["uct-eval", "bestfirst", "hybrid"])
def test_a_full_tree_goes_on_growing(mix):
    """A node here takes about 3 kB, so 1 MB holds some 300."""
    growth = grow(Position(MATSURI.replace(" w ", " b ")), mix, simulations=1500, megabytes=1)
    assert growth.root.proven or growth.nodes > 1000
    position, branch = Position(MATSURI.replace(" w ", " b ")), growth.root
    while branch.children:
        branch = branch.children[0]
        position.push(branch.move)


@pytest.mark.parametrize("mix", ["uct", "df-uct"])
def test_a_full_tree_loses_no_visit_and_still_finds_the_move(mix):
    game = PGame(8, 10, 3, planted=True)
    growth = grow(game, mix, simulations=60_000, megabytes=1)
    assert growth.nodes * 224 > 1 << 20
    assert (growth.root.visits, growth.move) == (growth.simulations, game.planted_move())


@pytest.mark.parametrize("mix", ["bestfirst", "hybrid"])
def test_a_half_may_fill_while_a_cycle_is_being_copied(mix):
    growth = grow(Position("4k4/9/9/9/9/9/9/9/4K4 b - 1"), mix, simulations=20_000, megabytes=1, branches=0)
    assert growth.root.proven or growth.simulations == 20_000


def test_a_proof_is_not_carried_past_the_move_limit():
    searcher, table = create(UctMinimax, {}), TranspositionTable(64, 8)
    searcher.clear()
    early, late = (Position(f"4k4/9/9/4P4/9/9/9/9/4K4 b 3G {number}", Rules(max_moves=256)) for number in (100, 255))
    assert think(searcher, early, table, 2_000_000).mate == 3
    assert think(searcher, late, table, 100_000).score == 0


def test_keys_that_python_hashes_alike_are_told_apart():
    class Numbered(Paper):
        def key(self):
            return {"a": -1, "b": -2}.get(self.path[-1], self.path[-1])

    game = Numbered({"root": "a b"}, {"a": 0.1, "b": 0.9}, {"a'": 0, "b'": 1})
    growth = grow(game, BROAD, simulations=50)
    assert (growth.move, growth.root.value) == ("b", 1)


def test_a_root_stopped_half_way_keeps_what_it_has_judged():
    line = analyse(play(START, "7g7f 3c3d 8h2b+"), Limits(nodes=66), "uct-minimax").lines[0]
    assert line.pv[0].to_square == "2b"
