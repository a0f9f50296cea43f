"""TDSAB."""

import pytest
from random_games import START, play, varied_positions
from shuffled_ranks import ShuffledRanks

from cython_ext import Handcrafted, Position, TranspositionTable
from cython_ext.position import candidate_moves
from searchers import Limits, analyse
from searchers.alphabeta import Deepener
from searchers.search import new_search
from searchers.tds.alphabeta import AlphaBetaRank, deepen

REPEATING = [
    (play("8k/9/9/9/9/9/9/9/K6R1 b - 1", "2i1i 1a2a 1i2i 2a1a 2i1i 1a2a 1i2i 2a1a 2i1i 1a2a"), 4),
    (play("k8/9/9/9/9/9/9/1r7/8K b - 1", "1i2i 9a8a 2i1i 8a9a 1i2i 9a8a 2i1i 8a9a"), 5),
    (Position("k8/9/1G7/9/9/9/9/6g2/8K b p 1"), 5),
    (play(START, "2h3h 8b7b 3h2h 7b8b " * 2 + "2h3h 8b7b"), 3),
]


def search(position, limits, ranks, seed, *, selective=False, local_depth=0):
    searches = [
        new_search(position, limits, TranspositionTable(1), Handcrafted(), root_moves=candidate_moves(position))
        for _ in range(ranks)
    ]
    threads = [each.thread(0) for each in searches]
    cluster = ShuffledRanks(
        [AlphaBetaRank(Deepener(selective), thread, n, ranks, local_depth) for n, thread in enumerate(threads)], seed
    )
    return searches[0].lines_for(deepen(cluster.root, threads[0], cluster.finish_round)), cluster


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_without_pruning_the_scores_are_those_of_minimax_under_any_order_of_messages(ranks, request):
    positions = [position.copy() for position in varied_positions(4, 90) if position.legal_moves()][::30]
    cases = [(position, 3 if position.perft(2) < 2500 else 2) for position in positions] + REPEATING
    for seed, (position, depth) in enumerate(cases * request.config.getoption("fuzz")):
        limits = Limits(depth, multipv=2, draw_score=-30)
        expected = analyse(position, limits, "minimax", evaluation=Handcrafted()).lines
        lines, _ = search(position, limits._replace(depth=expected[0].depth), ranks, seed, local_depth=seed % 2)
        assert [line.score for line in lines] == [line.score for line in expected], position


@pytest.mark.parametrize("ranks", [1, 3])
def test_with_pruning_it_proves_a_mate_that_starts_with_a_quiet_move(ranks):
    position = Position("8k/9/5S1+P1/9/9/9/9/9/9 b p 1")
    (line,), _ = search(position, Limits(8), ranks, 0, selective=True, local_depth=1)
    assert line.mate and line.mate > 1


def test_every_rank_works_and_a_cutoff_saves_most_of_the_rest():
    (_, alone), (_, shared) = (search(Position(), Limits(4), ranks, 0) for ranks in (1, 4))
    assert all(rank.work_done for rank in shared.ranks)
    assert sum(rank.work_done for rank in shared.ranks) < 3 * alone.root.work_done < Position().perft(4)
