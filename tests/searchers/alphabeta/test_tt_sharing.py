from cython_ext import Handcrafted, Position, TranspositionTable
from searchers import Limits
from searchers.alphabeta._deepening import Deepener
from searchers.alphabeta._tt_sharing import TTOutbox, store_shared
from searchers.search import new_search


def test_another_rank_receives_deep_entries_and_keeps_its_deeper_ones():
    position, outbox, own, other = Position(), TTOutbox(0, 8), TranspositionTable(4), TranspositionTable(4)
    search = new_search(position, Limits(depth=12), own, Handcrafted())
    Deepener().run(search.thread(0), outbox)
    message = outbox.take_message()
    assert 0 < len(message) / 16 < search.nodes / 20
    assert not outbox.take_message()

    keys = []
    for move in search.lines_for(search.best_move())[0].pv:
        position.push(move)
        keys.append(position.key)
    other.store(keys[1], None, 7, 40)
    store_shared(other, message)
    assert other.probe(keys[0]).depth >= own.probe(keys[0]).depth
    assert any(other.probe(key) == own.probe(key) is not None for key in keys)
    assert other.probe(keys[1]).score == 7
    assert other.probe(keys[-1]) is None


def search_as(rank, ranks):
    outbox, depths = TTOutbox(rank, ranks), []
    limits, table = Limits(depth=7), TranspositionTable(4)
    search = new_search(Position(), limits, table, Handcrafted(), on_lines=lambda lines: depths.append(lines[0].depth))
    Deepener().run(search.thread(0), outbox)
    return depths, len(outbox.take_message())


def test_every_other_rank_skips_odd_depths_but_not_the_last():
    assert [search_as(rank, 3)[0] for rank in range(3)] == [[*range(1, 8)], [1, 2, 4, 6, 7], [*range(1, 8)]]


def test_fewer_ranks_share_shallower_entries():
    assert search_as(0, 2)[1] > search_as(0, 5)[1] == search_as(0, 100)[1] > 0
