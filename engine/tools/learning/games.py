"""Games on every core: self-play, and game pairs between two evaluations."""

from __future__ import annotations

import contextlib
import random
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from itertools import chain

from cython_ext import Evaluation, Position
from cython_ext.evaluator import GuardedEvaluation
from engine.core.evaluation_faults import call_plug_in, fault_of, is_plug_in
from engine.core.plugins import set_up_seconds
from engine.records.positions import HANDICAPS
from engine.tools.learning._play import Player, entering_king_sfen, play_game
from engine.tools.learning.openings import level_opening, uneven_opening
from engine.tools.learning.records import Game, GameWriter
from engine.tools.terminal import UserError

Poll = Callable[[], bool]
"""Waits a moment for the games, and says whether they go on. It raises what they raised."""

_POLL_SECONDS = 0.1
_HANDICAP_SHARE = 0.04
# An entering king is rare and hard to judge, so a game that has one is played again from there.
_ENTERING_KING_REPLAYS = 2
_HANDICAPS = [
    f"{sfen} 1"
    for sfen, name in HANDICAPS.items()
    if name in ("香落ち", "角落ち", "飛車落ち", "二枚落ち", "四枚落ち", "六枚落ち")
]


class _Guards:
    """The evaluations of some games, of which a plug-in's may raise or hang."""

    def __init__(self) -> None:
        self._guards: list[GuardedEvaluation] = []
        self._seconds = set_up_seconds(lambda _: None)

    def player(self, evaluation: Evaluation, nodes: int) -> Player:
        if not is_plug_in(evaluation):
            return Player(evaluation, nodes)
        self._guards.append(guard := GuardedEvaluation(evaluation))
        return call_plug_in(evaluation, lambda: Player(guard, nodes), self._seconds)

    def check(self) -> None:
        """Before a game is kept: since a fault, its scores have been 0."""
        for guard in self._guards:
            if fault := fault_of(guard, self._seconds):
                raise UserError(fault)

    @property
    def in_call(self) -> bool:
        return any(guard.seconds_in_call > _POLL_SECONDS for guard in self._guards)


@contextlib.contextmanager
def _in_background(teams: Sequence[Sequence[Player]], work: Callable[..., None], guards: _Guards) -> Iterator[Poll]:
    """Each thread gets a team of players. Leaving the block breaks off the games in progress."""
    jobs: list[Future[None]] = []

    def run(job: Future[None], team: Sequence[Player]) -> None:
        try:
            work(*team)
        except BaseException as error:
            job.set_exception(error)
        else:
            job.set_result(None)

    def poll() -> bool:
        done, running = wait(jobs, _POLL_SECONDS, FIRST_EXCEPTION)
        guards.check()
        for job in done:
            job.result()
        return bool(running)

    try:
        for team in teams:
            # A pool's threads would be waited for at exit, even one that hangs in a plug-in.
            job = Future[None]()
            threading.Thread(target=run, args=(job, team), daemon=True).start()
            jobs.append(job)
        yield poll
    finally:
        for player in chain(*teams):
            player.halt()
        while wait(jobs, _POLL_SECONDS).not_done and not guards.in_call:
            pass


def self_play_games(
    evaluation: Evaluation, nodes: int, threads: int, seed: str, on_games: Callable[[list[Game]], bool]
) -> contextlib.AbstractContextManager[Poll]:
    """Plays in the background until `on_games` returns False. Only one thread at a time calls it."""
    rng, lock, guards = random.Random(seed), threading.Lock(), _Guards()

    def play(player: Player, sfen: str, start: Position) -> list[Game]:
        opening = uneven_opening(start, rng.randint(4, 20), player, rng) if sfen else level_opening(start, player, rng)
        games = [Game(sfen, *play_game(start, opening, player, player))]
        if entering := entering_king_sfen(start, games[0].plies):
            start = Position(entering)
            for _ in range(_ENTERING_KING_REPLAYS):
                games.append(Game(entering, *play_game(start, uneven_opening(start, 2, player, rng), player, player)))
        return games

    def work(player: Player) -> None:
        starts = {sfen: Position(sfen) for sfen in _HANDICAPS} | {"": Position()}
        while True:
            sfen = rng.choice(_HANDICAPS) if rng.random() < _HANDICAP_SHARE else ""
            games = play(player, sfen, starts[sfen])
            guards.check()
            with lock:
                if not on_games(games):
                    return

    return _in_background([(guards.player(evaluation, nodes),) for _ in range(threads)], work, guards)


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

    def write(games: list[Game]) -> bool:
        for game in games:
            writer.write(game)
        on_game()
        return writer.positions < positions

    if writer.positions < positions:
        # A resumed run must not replay the openings that it has.
        with self_play_games(evaluation, nodes, threads, f"{seed} {writer.games}", write) as poll:
            while poll():
                pass


def game_pairs(
    candidate: Evaluation,
    opponent: Evaluation,
    nodes: int,
    threads: int,
    seed: str,
    on_pair: Callable[[Game, Game], bool],
) -> contextlib.AbstractContextManager[Poll]:
    """Plays each opening with the candidate as Black and then as White, until `on_pair` returns False."""
    rng, lock, is_over, guards = random.Random(seed), threading.Lock(), threading.Event(), _Guards()

    def work(ours: Player, theirs: Player) -> None:
        start = Position()
        while not is_over.is_set():
            # They take turns at random to judge the opening, so that it suits neither.
            opening = level_opening(start, rng.choice((ours, theirs)), rng)
            pair = [Game("", *play_game(start, opening, *sides)) for sides in ((ours, theirs), (theirs, ours))]
            guards.check()
            with lock:
                if not is_over.is_set() and not on_pair(*pair):
                    is_over.set()

    teams = [(guards.player(candidate, nodes), guards.player(opponent, nodes)) for _ in range(threads)]
    return _in_background(teams, work, guards)
