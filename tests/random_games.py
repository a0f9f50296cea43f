"""Seeded random games, as a source of varied positions."""

import itertools
import random

from cython_ext import Position

START = Position().sfen()
MATSURI = "l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1"
SIX_PIECE_HANDICAP = "2sgkgs2/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"
ONE_KING = "3sks3/9/4+P4/9/9/8B/9/9/9 b RS2N3Prb4gs2n4l14p 1"


def wander(seed, plies=150, sfen=START):
    """Yields one Position object after each move of a game, starting before the first."""
    rng, position = random.Random(seed), Position(sfen)
    for _ in range(plies):
        yield position
        if not (moves := position.legal_moves()):
            return
        position.push(rng.choice(moves))


def varied_positions(games, plies=150):
    for seed in range(games):
        yield from wander(seed, plies, (START, MATSURI, SIX_PIECE_HANDICAP, ONE_KING)[seed % 4])


def ten_thousand_positions():
    """Each with a whole set of pieces."""
    games = (wander(seed, 200, (START, MATSURI)[seed % 2]) for seed in itertools.count())
    return itertools.islice(itertools.chain.from_iterable(games), 10_000)


def play(sfen, moves, **arguments):
    position = Position(sfen, **arguments)
    for move in moves.split():
        position.push(move)
    return position


def texts(moves):
    return sorted(map(str, moves))
