"""Every mix through USI, and threads."""

import itertools

import pytest
from support import MATSURI, bestmoves, errors, legal_moves, pv_of

from cython_ext import Position, TranspositionTable, load_network
from engine.core.threads import ThreadPool
from searchers import Limits, analyse
from searchers.registry import create
from searchers.search import new_search
from searchers.tree import Mix
from searchers.tree.mix import _CHOICES, _option_name
from searchers.tree.presets import MonteCarlo
from searchers.tree.reading import root_stats


def test_every_mix_plays_or_is_refused():
    position, played = Position(), 0
    parts = [part for part in _CHOICES if part != "threads"]
    for choices in itertools.product(*(_CHOICES[part] for part in parts)):
        try:
            Mix(**dict(zip(parts, choices, strict=True)))
        except ValueError:
            continue
        settings = dict(zip(map(_option_name, parts), choices, strict=True))
        table = TranspositionTable(1, 8)
        line = analyse(position, Limits(nodes=3000), "uct", settings=settings, table=table).lines[0]
        clone = position.copy()
        for move in line.pv:
            clone.push(move)
        played += 1
    assert played > 300


def test_the_options_turn_one_preset_into_another():
    settings = {"TreeLeaf": "evaluate", "TreeExpansion": "all", "TreeBackup": "minimax", "TreeExploration": "none"}
    limits = Limits(nodes=20_000)
    assert analyse(Position(), limits, "uct", settings=settings) == analyse(Position(), limits, "bestfirst")


def test_a_mix_that_makes_no_sense_is_named_once_and_the_old_one_plays(launch):
    gui = launch().start(Searcher="uct", TreeBackup="minimax")
    (error,) = errors(gui.setup_lines)
    assert "backup minimax makes no sense with leaf playout" in error
    gui.send("position startpos", "go nodes 5000")
    lines = gui.until("bestmove")
    assert not errors(lines)
    assert " nodes 5000 " in lines[-2]


@pytest.mark.parametrize("threads", ["shared", "separate"])
@pytest.mark.parametrize("searcher", ["df-uct", "bestfirst", "hybrid"])
def test_threads_fill_a_small_tree_over_and_over(launch, searcher, threads):
    gui = launch().start(Searcher=searcher, TreeThreads=threads, Threads=4, USI_Hash=1)
    for position in ("startpos", MATSURI, "startpos moves 7g7f 3c3d"):
        gui.send(f"position {position}", "go nodes 200000")
        lines = gui.until("bestmove")
        assert not errors(lines)
        assert bestmoves(lines)[0] == pv_of(lines[-2])[0] in legal_moves(position)


@pytest.mark.parametrize(("threads", "trees"), [("shared", 1), ("separate", 3)])
def test_the_threads_visits_all_count(threads, trees):
    searcher, pool = create(MonteCarlo, {"TreeThreads": threads, "TreeLeaf": "cut-playout"}), ThreadPool(3, lambda: 0)
    searcher.clear()
    position, workers = Position(), pool.workers_for(searcher, on_clock=False)
    limits = Limits(nodes=900_000)
    search = new_search(position, limits, TranspositionTable(8, 8), load_network(), workers=workers)
    searcher.think(search.thread(0))
    pool.close()
    assert len(searcher._trees) == trees
    # A simulation is the root move and eight more.
    visits = sum(stats.visits for tree in searcher._trees for stats in root_stats(tree))
    assert visits == pytest.approx(search.nodes / 9, rel=0.002)


def test_virtual_loss_follows_its_formula(primitives):
    """With C = 0.1 and t = 20: 0.6 + 0.077 against 0.5 + 0.077; then 6/11 + 0.074 and 6/12 + 0.072 against 0.579."""
    edges = [(0.6, 10), (0.5, 10)]
    assert [primitives.ucb1_choice(edges, [virtual_loss, 0], 0.1) for virtual_loss in range(3)] == [0, 0, 1]
