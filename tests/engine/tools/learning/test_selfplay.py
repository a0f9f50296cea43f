import random
import signal
import struct
import subprocess
import sys
import threading
import time

import cshogi
import pytest

from cython_ext import Handcrafted, Position
from cython_ext.notation import move_text
from engine.book.joseki import DOUBLE_STATIC_ROOK, RANGING_ROOK
from engine.system.paths import CHECKOUT
from engine.tools import selfplay
from engine.tools.learning._play import Player, entering_king_sfen, play_game
from engine.tools.learning.games import game_pairs, self_play
from engine.tools.learning.openings import level_opening
from engine.tools.learning.records import DataError, Game, GameWriter, read_records

GAMES = [Game("", bytes(range(4 * n, 8 * n)), n % 3 - 1) for n in range(1, 9)]


def games_in(path):
    warnings = []
    return [record.game for record in read_records(path, warnings.append)], warnings


@pytest.fixture
def file(tmp_path):
    with GameWriter(tmp_path / "games", pytest.fail) as writer:
        for game in GAMES:
            writer.write(game)
    return tmp_path / "games"


def test_the_format_is_fixed(tmp_path):
    (tmp_path / "games").write_bytes(b"KODACHIG\x01\0\0\0" + bytes.fromhex("a55a d9dee832 0100 ff 00 3b1e 2c01"))
    assert games_in(tmp_path / "games") == ([Game("", struct.pack("<Hh", 60 << 7 | 59, 300), -1)], [])


def test_a_file_cut_anywhere_gives_up_its_whole_games_and_resumes(file):
    whole, ends = file.read_bytes(), [record.end for record in read_records(file, pytest.fail)]
    for size in range(len(whole)):
        file.write_bytes(whole[:size])
        kept = GAMES[: sum(end <= size for end in ends)]
        games, warnings = games_in(file)
        assert games == kept
        assert len(warnings) == (size > 12 and size not in ends)
        with GameWriter(file, lambda _: None) as writer:
            writer.write(GAMES[0])
        assert games_in(file) == ([*kept, GAMES[0]], [])


def test_damage_in_the_middle_costs_only_that_game(file):
    data = bytearray(file.read_bytes())
    data[list(read_records(file, pytest.fail))[3].start + 12] ^= 1
    file.write_bytes(data)
    with GameWriter(file, lambda _: None):
        games, (warning,) = games_in(file)
    assert games == GAMES[:3] + GAMES[4:]
    assert "damaged" in warning


@pytest.mark.parametrize(
    ("content", "cause"), [(b"my notes on shogi", "not a file of"), (b"KODACHIG\7\0\0\0", "version 7")]
)
def test_another_file_is_refused_and_left_alone(tmp_path, content, cause, capsys):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(DataError, match=cause):
        games_in(tmp_path / "other")
    assert selfplay.main([str(tmp_path / "other")]) == 1
    assert cause in capsys.readouterr().err
    assert (tmp_path / "other").read_bytes() == content


def test_the_games_are_legal_varied_and_judged_by_their_scores(tmp_path):
    path = tmp_path / "games"
    flags = ["--nodes", "100", "--threads", "2", "--eval", "handcrafted"]
    for positions in (3000, 6000):
        assert selfplay.main([str(path), "--positions", str(positions), *flags]) == 0
    games, warnings = games_in(path)
    assert not warnings
    assert 6000 <= sum(game.length for game in games) < 8500
    assert len({(game.sfen, game.plies) for game in games}) == len(games)
    for game in games:
        board = cshogi.Board(game.sfen) if game.sfen else cshogi.Board()
        for move, score in struct.iter_unpack("<Hh", game.plies):
            assert move_text(move) in map(cshogi.move_to_usi, board.legal_moves)
            for_black = -score if board.turn else score
            board.push_usi(move_text(move))
        assert abs(for_black) < 3000 or game.result * for_black >= 0


@pytest.mark.skipif(sys.platform == "win32", reason="it needs signals and file size limits")
@pytest.mark.parametrize("ending", ["interrupt", "full disk"])
def test_an_early_end_leaves_the_games_whole(tmp_path, ending):
    path = tmp_path / "games"
    limit = "ulimit -f 40;" if ending == "full disk" else ""
    command = ["sh", "-c", f'{limit} exec "$0" -B -m engine selfplay "$1" --nodes 50', sys.executable, path]

    def allow_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, cwd=CHECKOUT, stderr=subprocess.PIPE, text=True, preexec_fn=allow_interrupts) as run:
        while ending == "interrupt" and run.poll() is None and not (path.exists() and path.stat().st_size > 5000):
            time.sleep(0.02)
        if ending == "interrupt":
            run.send_signal(signal.SIGINT)
        message = run.communicate(timeout=60)[1].strip()
    assert run.returncode == (130 if ending == "interrupt" else 1)
    assert message == "" if ending == "interrupt" else message.endswith(f"{path}: File too large")
    assert len(games_in(path)[0]) > 3


@pytest.mark.parametrize("path", [DOUBLE_STATIC_ROOK, RANGING_ROOK], ids=lambda path: path.stem)
def test_the_known_lines_are_legal(path):
    lines = [line.split()[2:] for line in path.read_text().splitlines() if line.startswith("startpos")]
    assert lines
    for moves in lines:
        board = cshogi.Board()
        for move in moves:
            assert move in map(cshogi.move_to_usi, board.legal_moves)
            board.push_usi(move)


def test_openings_are_level_and_many_follow_a_known_line():
    known = DOUBLE_STATIC_ROOK.read_text() + RANGING_ROOK.read_text()
    rng, judge = random.Random(1), Player(Handcrafted(), 100)
    openings = [level_opening(Position(), judge, rng) for _ in range(100)]
    first_moves = [" ".join(move_text(move) for move, _ in struct.iter_unpack("<Hh", line[:32])) for line in openings]
    assert 50 < sum(f"startpos moves {moves}" in known for moves in first_moves) < 95
    first_scores = [play_game(Position(), line, judge, judge)[0][len(line) + 2 :][:2] for line in openings]
    assert sum(abs(struct.unpack("<h", score)[0]) <= 300 for score in first_scores) >= 95


def test_a_pair_shares_its_opening_and_no_other_pair_does():
    pairs = []
    for seed in "ab":
        with game_pairs(
            Handcrafted(), Handcrafted(), 30, 2, seed, lambda *p: pairs.append(p) or len(pairs) % 10
        ) as poll:
            while poll():
                pass
    openings = [
        {tuple(move for move, score in struct.iter_unpack("<Hh", game.plies) if score == 32002) for game in pair}
        for pair in pairs
    ]
    assert [len(opening) for opening in openings] == [1] * 20
    assert len(set.union(*openings)) == 20


def test_two_runs_cannot_share_a_file(tmp_path):
    with GameWriter(tmp_path / "games", pytest.fail), pytest.raises(DataError, match="another self-play"):
        GameWriter(tmp_path / "games", pytest.fail)


def test_a_halted_player_breaks_off_a_search_that_would_take_hours():
    player = Player(Handcrafted(), 10**8)
    threading.Timer(0.2, player.halt).start()
    with pytest.raises(InterruptedError):
        play_game(Position(), b"", player, player)


def test_a_game_with_an_entering_king_is_played_again_from_there(tmp_path):
    with GameWriter(tmp_path / "games", pytest.fail) as writer:
        self_play(writer, Handcrafted(), 40_000, 100, 1, "entering", lambda: None)
    games, _ = games_in(tmp_path / "games")
    firsts = [at for at, game in enumerate(games) if not game.sfen and entering_king_sfen(Position(), game.plies)]
    assert firsts
    for at in firsts:
        sfen = entering_king_sfen(Position(), games[at].plies)
        ranks = sfen.split()[0].split("/")
        assert "K" in "".join(ranks[:4]) or "k" in "".join(ranks[5:])
        assert [game.sfen for game in games[at + 1 : at + 3]] == [sfen, sfen]
