"""Compares our scores with those of a YaneuraOu that was built for one architecture, on 1,000 positions.

`python tests/yaneuraou_scores.py ARCHITECTURE PATH/TO/PEER` prints a row for `cython_ext/nnue/yaneuraou_scores.tsv`.
"""

import random
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from random_games import MATSURI, SIX_PIECE_HANDICAP, START
from sane_networks import sane_network

from cython_ext import Position
from cython_ext.nnue.files import read_network
from cython_ext.nnue.network import kernel_names

KEPT = 100
_KINGS_ABROAD = "l2g4l/1K+R6/2+P2s3/p3p3p/2n3N2/P3P3P/3S2+p2/6+rk1/L4G2L w BGSN6Pbgsn4p 1"


def walk():
    """Short random games with many king moves and take-backs. Every few plies it yields the one position."""
    rng = random.Random(0)
    while True:
        for sfen in (START, MATSURI, SIX_PIECE_HANDICAP, _KINGS_ABROAD):
            position = Position(sfen)
            for _ in range(70):
                moves = sorted(position.legal_moves(), key=str)
                by_king = [move for move in moves if move.from_square and position.piece_at(move.from_square) in "Kk"]
                captures = [move for move in moves if position.piece_at(move.to_square)]
                if position.moves and (rng.random() < 0.1 or not moves):
                    position.pop()
                else:
                    moves = (by_king, captures, moves, moves)[int(4 * rng.random())] or moves
                    position.push(moves[int(len(moves) * rng.random())])
                if rng.random() < 0.4:
                    yield position


def our_scores(folder, count):
    """For each set of kernels: after incremental updates, and after a refresh."""
    for kernels in kernel_names():
        network = read_network(folder, 16, kernels=kernels)
        kept = network.evaluator()
        pairs = [(kept.raw(each), network.evaluator().raw(Position(each.sfen()))) for each in islice(walk(), count)]
        yield from map(list, zip(*pairs, strict=True))


def their_scores(peer, folder, count):
    lines = [f"setoption name EvalDir value {folder}", "setoption name USI_Hash value 1", "isready"]
    lines += [f"position sfen {position.sfen()}\ne" for position in islice(walk(), count)]
    said = subprocess.check_output([peer], input="\n".join([*lines, "quit\n"]), text=True, errors="replace")
    assert "mismatch" not in said, said[:1000]
    return [int(line.split()[-1]) for line in said.splitlines() if line.startswith("eval = ")]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        Path(name, "nn.bin").write_bytes(sane_network(sys.argv[1]))
        theirs = their_scores(sys.argv[2], name, 1000)
        assert len(theirs) == 1000 and len(set(theirs)) > 300
        for ours in our_scores(Path(name), 1000):
            assert ours == theirs, [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]][:9]
    print(sys.argv[1], " ".join(map(str, theirs[:KEPT])), sep="\t")
