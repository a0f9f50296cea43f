import random

import pytest

from engine.tools.learn.replay import ReplayBuffer
from engine.tools.learning.records import Game, read_records


def add(buffer, count):
    games = [Game("", random.Random(number).randbytes(976), 0) for number in range(add.count, add.count + count)]
    add.count += count
    for game in games:
        buffer.add([game], 1000)  # a file of 998 bytes
    return games


add.count = 0


def games_in(paths):
    return {record.game for path in paths for record in read_records(path, pytest.fail)}


def buffer_in(folder, capacity=10**6, pool=(), on_error=pytest.fail):
    folder.mkdir(exist_ok=True)
    return ReplayBuffer(folder, capacity, pool, on_error)


@pytest.fixture(autouse=True)
def ticking_clock(monkeypatch):
    ticks = iter(range(10**18, 2 * 10**18, 10**6))
    monkeypatch.setattr("time.time_ns", lambda: next(ticks))


def test_the_oldest_games_go(tmp_path):
    buffer = buffer_in(tmp_path, 3 * 998)
    games = add(buffer, 5)
    buffer.refresh()
    assert games_in(tmp_path.rglob("*.kgames")) == set(games[2:])


def test_a_game_is_fresh_once_and_then_is_reused(tmp_path):
    buffer = buffer_in(tmp_path)
    games = add(buffer, 5)
    fresh, older = buffer.sample(700, 1)
    assert (games_in(fresh), older) == (set(games[:3]), [])
    buffer.mark_trained(fresh)
    fresh, older = buffer_in(tmp_path).sample(700, 1)
    assert games_in(fresh) == set(games[3:])
    assert len(older) == 2
    assert games_in(older) < set(games[:3])


@pytest.mark.parametrize("is_running", [False, True])
def test_a_damaged_file_gets_one_error_and_is_kept(tmp_path, is_running):
    errors = []
    buffer = buffer_in(tmp_path, on_error=errors.append)
    games = add(buffer, 2)
    first = min(tmp_path.rglob("*.kgames"))
    first.write_bytes(b"junk")
    buffer = buffer if is_running else buffer_in(tmp_path, on_error=errors.append)
    for _ in range(2):
        assert games_in(buffer.sample(10**6, 1)[0]) == {games[1]}
    assert [str(first) in error for error in errors] == [True]
    assert first.with_suffix(".damaged").read_bytes() == b"junk"


def test_learners_that_pool_each_other_learn_each_game_once(tmp_path):
    folders = [tmp_path / "a", tmp_path / "b"]
    buffers = [buffer_in(folder, 4 * 998, folders) for folder in folders]
    played, learned = [], [[], []]
    for turn in range(8):
        played += add(buffers[turn % 2], 1)
        for buffer, games in zip(buffers, learned, strict=True):
            buffer.refresh()
            fresh = buffer.sample(10**6, 0)[0]
            games += games_in(fresh)
            buffer.mark_trained(fresh)
    assert learned == [played, played]


def test_fine_tuning_gets_the_newest_full_games_whether_trained_on_or_not(tmp_path):
    buffer = buffer_in(tmp_path)
    games = add(buffer, 4)
    buffer.mark_trained(buffer.sample(10**6, 0)[0])
    assert games_in(buffer.trained(10**6, 0)) == set(games)
    games += add(buffer, 1)
    buffer.add([Game("", bytes(976), 0)], 200)
    assert games_in(buffer.full(700, 1000)) == set(games[2:])


def test_games_become_quick_as_the_line_deepens_in_a_pool_too(tmp_path):
    theirs, games = buffer_in(tmp_path / "theirs"), [Game("", bytes(8), result) for result in (0, 1)]
    theirs.add(games[:1], 120)
    theirs.add(games[1:], 600)
    ours = buffer_in(tmp_path / "ours", pool=[tmp_path / "theirs"])
    assert [games_in(ours.full(10**6, nodes)) for nodes in (120, 1200, 2400)] == [{*games}, {games[1]}, set()]


def test_a_file_named_without_its_nodes_is_full(tmp_path):
    games = add(buffer_in(tmp_path), 1)
    (path,) = tmp_path.rglob("*.kgames")
    path.rename(path.with_name(path.name.replace("-1000-", "-")))
    assert games_in(buffer_in(tmp_path).full(10**6, 10_000)) == set(games)


def test_a_file_that_is_still_being_copied_is_pooled_later(tmp_path):
    games, errors = add(buffer_in(tmp_path / "theirs"), 1), []
    (path,) = tmp_path.rglob("*.kgames")
    whole = path.read_bytes()
    path.write_bytes(whole[:500])
    buffer = buffer_in(tmp_path / "ours", pool=[tmp_path / "theirs"], on_error=errors.append)
    buffer.refresh()
    assert (len(errors), buffer.fresh_positions) == (1, 0)
    path.write_bytes(whole)
    buffer.refresh()
    assert games_in(buffer.sample(10**6, 0)[0]) == set(games)


def test_annealing_gets_trained_games_up_to_its_size_and_none_of_a_small_window(tmp_path):
    buffer = buffer_in(tmp_path)
    games = add(buffer, 5)
    buffer.mark_trained(buffer.sample(700, 0)[0])
    assert games_in(buffer.trained(10**6, 700)) == set(games[:3])
    assert (len(buffer.trained(300, 700)), buffer.trained(300, 800)) == (2, [])
