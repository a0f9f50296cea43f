"""Games on every core: self-play into a file, and matches between two evaluations."""

from __future__ import annotations

import random
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from itertools import chain, count

from cython_ext import Evaluation, Position
from engine.records.positions import HANDICAPS
from engine.tools.learning._play import Player, entering_king_sfen, play_game
from engine.tools.learning.records import Game, GameWriter
from engine.tools.score import Score

_HANDICAP_SHARE = 0.04
# An entering king is rare and hard to judge, so a game that has one is played again from there.
_ENTERING_KING_REPLAYS = 2
_HANDICAPS = [
    f"{sfen} 1"
    for sfen, name in HANDICAPS.items()
    if name in ("香落ち", "角落ち", "飛車落ち", "二枚落ち", "四枚落ち", "六枚落ち")
]


def _in_parallel(teams: Sequence[Sequence[Player]], work: Callable[..., None]) -> None:
    """Each thread gets a team of players. An error or Ctrl-C breaks off the games in progress."""
    with ThreadPoolExecutor(len(teams)) as pool:
        try:
            jobs = [pool.submit(work, *team) for team in teams]
            # With a timeout, because Windows does not interrupt an endless wait.
            while (state := wait(jobs, 0.2, FIRST_EXCEPTION)).not_done:
                for job in state.done:
                    job.result()
        finally:
            for player in chain(*teams):
                player.halt()
    for job in jobs:
        job.result()


def self_play(
    writer: GameWriter,
    evaluation: Evaluation,
    positions: int,
    nodes: int,
    threads: int,
    seed: str,
    on_game: Callable[[], None],
) -> None:
    """Play until the file holds `positions`."""
    # A resumed run must not replay the openings that it has.
    lots = random.Random(f"{seed} {writer.games}")
    lock = threading.Lock()

    def add_game(player: Player, sfen: str, start: Position) -> Game:
        game = Game(sfen, *play_game(start, player, player, lots.getrandbits(64)))
        with lock:
            writer.write(game)
            on_game()
        return game

    def work(player: Player) -> None:
        starts = {sfen: Position(sfen) for sfen in _HANDICAPS} | {"": Position()}
        while writer.positions < positions:
            sfen = lots.choice(_HANDICAPS) if lots.random() < _HANDICAP_SHARE else ""
            if entering := entering_king_sfen(starts[sfen], add_game(player, sfen, starts[sfen]).plies):
                for _ in range(_ENTERING_KING_REPLAYS):
                    add_game(player, entering, Position(entering))

    _in_parallel([(Player(evaluation, nodes),) for _ in range(threads)], work)


def play_match(
    challenger: Evaluation,
    holder: Evaluation,
    games: int,
    nodes: int,
    threads: int,
    seed: int,
    on_game: Callable[[int], None],
) -> Score:
    """Each opening is played with both colours. The score is the challenger's."""
    pairs, results = count(), list[int]()

    def work(ours: Player, theirs: Player) -> None:
        start = Position()
        while 2 * (pair := next(pairs)) < games:
            opening = random.Random(f"match {seed} {pair}").getrandbits(64)
            for black, white, sign in ((ours, theirs, 1), (theirs, ours, -1)):
                results.append(sign * play_game(start, black, white, opening)[1])
                on_game(len(results))

    _in_parallel([(Player(challenger, nodes), Player(holder, nodes)) for _ in range(threads)], work)
    tally = Counter(results)
    return Score(tally[1], tally[-1], tally[0])
