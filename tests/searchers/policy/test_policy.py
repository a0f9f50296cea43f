"""The move policy: its file, its training, and what the shipped one knows."""

import random
import struct
import sys
import zlib

import pytest

from cython_ext import Move, Position
from searchers import Limits, analyse
from searchers.alphabeta import AlphaBeta
from searchers.policy import Policy, load_policy, policy_gaps
from searchers.policy.files import SHIPPED, policy_bytes, read_weights
from searchers.policy.trainer import PolicyTrainer

SEVEN_G_SEVEN_F = struct.pack("<Hh", 60 << 7 | 59, 0)


def first_choice(position, searcher=AlphaBeta):
    """A search that stops after one move gives the first in its order."""
    return analyse(position, Limits(nodes=2), searcher).move


@pytest.mark.parametrize(
    ("sfen", "fork"),
    [("4k4/1r1b5/9/9/9/9/9/9/4K4 b N 1", "N*7d"), ("4k4/9/9/9/9/9/9/5B1R1/4K4 w n 1", "N*3f")],
)
def test_the_shipped_policy_tries_a_fork_first(sfen, fork):
    assert first_choice(Position(sfen)) == Move(fork)


def test_a_trained_policy_changes_its_own_searcher_and_no_other(tmp_path):
    trainer = PolicyTrainer()
    for _ in range(30):
        trainer.learn_game(Position(), struct.pack("<Hh", 8 << 7 | 7, 0), 0.05)
    assert (trainer.positions, trainer.hits) == (30, 29)
    (tmp_path / "policy").write_bytes(policy_bytes(trainer.rounded()))

    class Trained(AlphaBeta):
        def init(self):
            self._move_policy = load_policy(tmp_path / "policy")

    assert first_choice(Position(), Trained) == Move("1i1h")
    assert first_choice(Position()) != Move("1i1h")


def test_a_file_of_version_1_rates_moves_as_it_always_has(tmp_path):
    content = b"KODACHIP" + struct.pack("<2I", 1, 84416) + random.Random(1).randbytes(84416)
    (tmp_path / "old").write_bytes(content + struct.pack("<I", zlib.crc32(content)))
    position = Position("lnsgk2nl/1r4gs1/p1pppp1pp/1p4p2/7P1/2P6/PP1PPPP1P/1SG4R1/LN2KGSNL b Bb 13")
    moves = [Move(text) for text in ("B*4e", "8h7g", "2h2f", "5i6h", "1g1f")]
    assert policy_gaps(load_policy(tmp_path / "old"), position, moves) == [272, 0, 89, 217, 150]


def test_training_goes_on_from_the_weights_that_it_is_given():
    assert PolicyTrainer(read_weights(SHIPPED)).rounded() == read_weights(SHIPPED)


def test_a_wrong_number_of_weights_is_refused():
    with pytest.raises(ValueError, match="weights, not 3"):
        Policy(b"abc")


def test_random_moves_are_not_learned_and_illegal_ones_are_refused():
    trainer = PolicyTrainer()
    trainer.learn_game(Position(), struct.pack("<Hh", 60 << 7 | 59, 32002), 0.05)
    assert trainer.positions == 0
    with pytest.raises(ValueError, match="illegal move"):
        trainer.learn_game(Position(), 2 * SEVEN_G_SEVEN_F, 0.05)


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: data[:99] + b"\x80" + data[100:], bytes.lower])
def test_a_damaged_file_is_refused_by_name(tmp_path, damage):
    (tmp_path / "broken").write_bytes(damage(SHIPPED.read_bytes()))
    with pytest.raises(ValueError, match="broken is corrupt"):
        load_policy(tmp_path / "broken")


@pytest.mark.parametrize("content", [None, b"KODACHIP"])
def test_the_engine_plays_on_when_the_shipped_file_is_missing_or_damaged(launch, tmp_path, content):
    stand_in = tmp_path / SHIPPED.name
    if content:
        stand_in.write_bytes(content)
    script = (
        "from pathlib import Path; read = Path.open;"
        f"swap = lambda path: Path({str(stand_in)!r}) if path.name == {SHIPPED.name!r} else path;"
        "Path.open = lambda path, *more, **named: read(swap(path), *more, **named);"
        "from engine.cli import main; main()"
    )
    gui = launch(command=[sys.executable, "-c", script]).start()
    [error] = [line for line in gui.greeting if line.startswith("info string error")]
    assert SHIPPED.name in error
    assert gui.go("startpos", "depth 6").last("depth") == 6
