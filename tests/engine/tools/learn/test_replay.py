import random

import pytest

from engine.tools.learn.replay import ReplayBuffer, quick_and_full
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
    fresh, older = buffer.sample(700, 1, 1000)
    assert (games_in(fresh), older) == (set(games[:3]), [])
    buffer.mark_trained(fresh)
    fresh, older = buffer_in(tmp_path).sample(700, 1, 1000)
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
        assert games_in(buffer.sample(10**6, 1, 1000)[0]) == {games[1]}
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
            fresh = buffer.sample(10**6, 0, 1000)[0]
            games += games_in(fresh)
            buffer.mark_trained(fresh)
    assert learned == [played, played]


def test_an_eighth_of_the_full_games_is_reused_before_any_quick_one(tmp_path):
    buffer = buffer_in(tmp_path)
    for number in range(100):
        buffer.add([Game("", random.Random(number).randbytes(976), 0)], 200)
    add(buffer, 24)
    buffer.mark_trained(buffer.sample(10**6, 0, 1000)[0])
    add(buffer, 20)
    older = buffer.sample(10**6, 1, 1000)[1]
    quick, full = quick_and_full(older, 1000)
    assert len(older) == 20 and full[:3] == older[:3] and quick


def test_games_become_quick_as_the_line_deepens_in_a_pool_too(tmp_path):
    theirs, games = buffer_in(tmp_path / "theirs"), [Game("", bytes(8), result) for result in (0, 1)]
    theirs.add(games[:1], 120)
    theirs.add(games[1:], 600)
    fresh, _ = buffer_in(tmp_path / "ours", pool=[tmp_path / "theirs"]).sample(10**6, 0, 1000)
    assert [games_in(quick_and_full(fresh, nodes)[0]) for nodes in (120, 1200, 2400)] == [set(), {games[0]}, {*games}]


def test_a_file_named_without_its_nodes_is_full(tmp_path):
    games = add(buffer_in(tmp_path), 1)
    (path,) = tmp_path.rglob("*.kgames")
    path.rename(path.with_name(path.name.replace("-1000-", "-")))
    fresh, _ = buffer_in(tmp_path).sample(10**6, 0, 10_000)
    assert games_in(quick_and_full(fresh, 10_000)[1]) == set(games)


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
    assert games_in(buffer.sample(10**6, 0, 1000)[0]) == set(games)


def test_annealing_gets_trained_games_up_to_its_size_and_none_of_a_small_window(tmp_path):
    buffer = buffer_in(tmp_path)
    games = add(buffer, 5)
    buffer.mark_trained(buffer.sample(700, 0, 1000)[0])
    assert games_in(buffer.trained(10**6, 700)) == set(games[:3])
    assert (len(buffer.trained(300, 700)), buffer.trained(300, 800)) == (2, [])
