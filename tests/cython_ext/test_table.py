import random

import pytest

from cython_ext import Move, TranspositionTable
from cython_ext.table import use_part


def keys(count):
    rng = random.Random(1)
    return [rng.getrandbits(64) for _ in range(count)]


def test_an_entry_comes_back_until_the_table_is_cleared():
    table = TranspositionTable(1)
    table.store(12345, Move("7g7f"), -250, 7, "lower")
    assert table.probe(12345) == (Move("7g7f"), -250, 7, "lower")
    assert table.probe(12346) is None
    table.clear()
    assert table.probe(12345) is None


def test_a_shallow_bound_keeps_the_deep_result_and_its_move():
    table = TranspositionTable(1)
    table.store(1, Move("7g7f"), 10, 20)
    table.store(1, None, 99, 2, "upper")
    assert table.probe(1) == (Move("7g7f"), 10, 20, "exact")
    table.new_search()
    table.store(1, None, 99, 2, "upper")
    assert table.probe(1) == (Move("7g7f"), 99, 2, "upper")


def test_a_full_cluster_gives_up_the_shallow_and_then_the_old():
    table = TranspositionTable(1)
    # Small keys all fall in the first cluster.
    for key, depth in enumerate([9, 9, 3, 9, 9, 8], 1):
        table.store(key, None, 0, depth)
    assert [key for key in range(1, 7) if not table.probe(key)] == [3]
    for _ in range(3):
        table.new_search()
    for key in range(11, 16):
        table.store(key, None, 0, 1)
    assert all(table.probe(key) for key in range(11, 16))


def test_hashfull_counts_the_current_search():
    table = TranspositionTable(1)
    for key in keys(20_000):
        table.store(key, None, 0, 1)
    assert 200 < table.hashfull() < 300
    table.new_search()
    assert table.hashfull() == 0


def kept(table):
    return sum(table.probe(key) is not None for key in keys(200_000))


def filled(table):
    for key in keys(200_000):
        table.store(key, None, 0, 1)
    return table


def test_a_part_holds_its_share_and_hashfull_is_of_the_whole():
    table = TranspositionTable(16)
    use_part(table, 1)
    assert 81_000 < kept(filled(table)) <= 81_920
    assert 60 <= table.hashfull() <= 62


@pytest.mark.parametrize(("megabytes", "grows"), [(1, False), (8, False), (9, True), (99, True), (None, True)])
def test_a_part_that_holds_something_only_grows_and_by_far(megabytes, grows):
    table = TranspositionTable(16)
    use_part(table, 4)
    before = kept(filled(table))
    use_part(table, megabytes)
    assert kept(table) < 100 if grows else kept(table) == before
    table.clear()
    assert kept(table) == 0
    assert kept(filled(table)) > 199_900


@pytest.mark.parametrize(("megabytes", "error"), [(0, ValueError), (1 << 30, MemoryError), (1 << 80, MemoryError)])
def test_an_impossible_size_is_refused(megabytes, error):
    with pytest.raises(error):
        TranspositionTable(megabytes)


@pytest.mark.parametrize("entry", [(40000, 1, "exact"), (0, -1, "exact"), (0, 300, "exact"), (0, 1, "rough")])
def test_an_impossible_entry_is_refused(entry):
    with pytest.raises(ValueError, match="an entry has"):
        TranspositionTable(1).store(1, None, *entry)


def test_a_fraction_is_not_lost_in_silence():
    table = TranspositionTable(1)
    with pytest.warns(UserWarning, match="whole numbers"):
        table.store(1, None, 0.5, 3)
    assert table.probe(1).score == 0
