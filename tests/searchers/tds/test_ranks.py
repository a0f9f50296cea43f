"""The job handling, on ranks in one process whose messages come in any order."""

import pytest
from paper_games import minimax
from shuffled_ranks import ShuffledRanks
from support import MATE_IN_ONE, MATSURI

from cython_ext import Handcrafted, Position, TranspositionTable
from searchers import Limits, analyse
from searchers.search import new_search
from searchers.tds.uct import Plan, Schedule, Store, TreeRank
from searchers.tree import PRESETS, Mix, PGame
from searchers.tree.presets import FIXED_DEPTH_HYBRID
from searchers.tree.reading import preference
from searchers.tree.shogi_game import Shogi

BOTH = pytest.mark.parametrize("mix", ["uct", "df-uct"])


class Cluster(ShuffledRanks):
    def __init__(self, make_game, mix, ranks, seed=0, store=1 << 22, stores=None, **schedule):
        mix, self.stores = PRESETS.get(mix, mix), stores or [Store(store) for _ in range(ranks)]
        plans = [Plan(make_game(), mix, ranks, Schedule(**schedule)) for _ in range(ranks)]
        super().__init__([TreeRank(plans[n], n, self.stores[n], seed) for n in range(ranks)], seed)
        self.root.set_root()

    @property
    def playouts(self):
        return sum(rank.playouts for rank in self.ranks)

    @property
    def known(self):
        return sum(stats.visits for stats in self.root.root_stats().values())

    @property
    def move(self):
        stats = self.root.root_stats()
        return max(stats, key=lambda move: preference(stats[move], False))

    def search(self, playouts):
        while self.playouts < playouts and self.root.jobs_out:
            self.step()
        return self

    def gather(self):
        self.root.recall()
        self.finish_round()


def shogi(sfen):
    position, game = Position(sfen.removeprefix("sfen ")), Shogi()
    game.attach(new_search(position, Limits(), TranspositionTable(1), Handcrafted()).thread(0))
    return game


def assert_counted_once(cluster):
    stats = cluster.root.root_stats().values()
    assert cluster.known == cluster.playouts
    assert sum(f.visits * f.value for f in stats) == pytest.approx(sum(rank.wins for rank in cluster.ranks))
    assert {rank.store.audit() for rank in cluster.ranks} == {(0, 0)}


@BOTH
@pytest.mark.parametrize(("branching", "depth", "ranks"), [(8, 30, 7), (40, 20, 2), (3, 7, 5), (2, 40, 1), (8, 30, 30)])
def test_a_full_gathering_counts_every_playout_once_and_leaves_no_virtual_loss(mix, branching, depth, ranks):
    for seed in range(5):
        cluster = Cluster(lambda seed=seed: PGame(branching, depth, seed), mix, ranks, seed).search(1500)
        cluster.gather()
        assert cluster.playouts > 50
        assert_counted_once(cluster)


@pytest.mark.parametrize("descent", ["root", "depth-first"])
@pytest.mark.parametrize("sfen", [MATSURI, "k8/9/9/9/9/9/9/9/8K b - 1"], ids=["matsuri", "cycles"])
def test_so_it_does_in_shogi_where_lines_merge_and_repeat(sfen, descent):
    cluster = Cluster(lambda: shogi(sfen), Mix(leaf="cut-playout", descent=descent, c=0.2), 4).search(5000)
    cluster.gather()
    assert_counted_once(cluster)


@BOTH
def test_the_search_goes_on_in_full_stores(mix):
    cluster = Cluster(lambda: PGame(8, 30), mix, 2, store=1).search(5000)
    cluster.gather()
    assert sum(rank.store.nodes for rank in cluster.ranks) < 1000
    assert_counted_once(cluster)


@BOTH
@pytest.mark.parametrize("ranks", [1, 4])
def test_small_p_games_converge_on_the_minimax_move(mix, ranks):
    telling = 0
    for seed in range(30):
        values = minimax(PGame(3, 6, seed), 3)
        assert values[Cluster(lambda seed=seed: PGame(3, 6, seed), mix, ranks, seed).search(20_000).move] == max(values)
        telling += len(set(values)) > 1
    assert telling > 10


def test_depth_first_jobs_spare_the_root_and_leases_keep_it_fresh():
    plain, leased, free = (
        Cluster(lambda: PGame(8, 30, 1), mix, 16, lease=lease).search(15_000)
        for mix, lease in [("uct", 1), ("df-uct", 1), ("df-uct", 0)]
    )
    assert plain.root.reports >= plain.known > 3 * leased.root.reports
    assert leased.known > 0.85 * leased.playouts > free.known


def test_a_message_that_is_cut_short_is_refused():
    cluster = Cluster(lambda: PGame(8, 30), "uct", 2)
    number, message = cluster.root.messages()[0]
    with pytest.raises(ValueError, match="cut short"):
        cluster.ranks[number].receive(message[:-1])


@pytest.mark.parametrize("searcher", ["tds-uct", "tds-df-uct"])
@pytest.mark.parametrize("leaf", ["playout", "cut-playout", "rule-playout", "evaluate", "quiescence", "alphabeta"])
def test_every_leaf_takes_a_free_rook(searcher, leaf):
    position = Position("4k4/9/9/9/4r4/4P4/9/9/K8 b - 1")
    nodes = 1_500_000 if leaf == "playout" else 20_000
    assert str(analyse(position, Limits(nodes=nodes), searcher, settings={"TreeLeaf": leaf}).move) == "5f5e"


def test_a_proof_crosses_ranks():
    cluster = Cluster(lambda: shogi("3sks3/9/4+P4/9/9/8B/9/9/9 b S2rb4gs4n4l17p 1"), Mix(leaf="evaluate"), 3)
    cluster.search(50_000)
    assert (str(cluster.move), cluster.root.is_proven) == ("1f5b+", True)
    assert not Cluster(lambda: shogi(MATE_IN_ONE), "uct", 3).root.jobs_out


def test_in_a_large_cluster_some_ranks_store_the_nodes_and_the_others_play():
    ranks = Cluster(lambda: PGame(8, 30), "df-uct", 30, ranks_per_home=10).search(3000).ranks
    assert [(rank.store.nodes > 0, rank.work_done > 0) for rank in ranks] == [(True, False)] * 3 + [(False, True)] * 27


@pytest.mark.parametrize("mix", ["df-uct", FIXED_DEPTH_HYBRID])
def test_the_tree_is_kept_for_the_next_move(mix):
    game = PGame(4, 30, 1)
    first = Cluster(game.copy, mix, 3).search(3000)
    visits = first.root.root_stats()[first.move].visits
    game.push(first.move)
    second = Cluster(game.copy, mix, 3, stores=first.stores).search(200)
    second.gather()
    assert second.known > second.playouts + visits // 4
    assert {rank.store.audit() for rank in second.ranks} == {(0, 0)}


@pytest.mark.parametrize("ranks", [1, 3])
def test_hybrids_parts_prove_a_mate_and_find_the_minimax_move(ranks):
    mix = FIXED_DEPTH_HYBRID
    cluster = Cluster(lambda: shogi("3sks3/9/4+P4/9/9/8B/9/9/9 b S2rb4gs4n4l17p 1"), mix, ranks).search(5000)
    assert (str(cluster.move), cluster.root.is_proven) == ("1f5b+", True)
    for seed in range(10):
        values = minimax(PGame(3, 6, seed), 3)
        assert values[Cluster(lambda seed=seed: PGame(3, 6, seed), mix, ranks).search(5000).move] == max(values)
