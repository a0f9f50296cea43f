"""The loop: self-play on every core while this thread trains, then the gate, and again."""

from __future__ import annotations

import contextlib
import secrets
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cython_ext import Position, load_network
from engine.tools.files import write_atomically
from engine.tools.learn import schedule
from engine.tools.learn.folder import Folder
from engine.tools.learn.log import ANCHOR, GATE, MEASURED, OPEN, PROMOTED, REJECTED, Log, Test, digest
from engine.tools.learn.online import OnlineTrainer
from engine.tools.learn.plot import plot
from engine.tools.learn.replay import ReplayBuffer
from engine.tools.learning import gate
from engine.tools.learning.dataset import Dataset
from engine.tools.learning.games import Poll, game_pairs, self_play_games
from engine.tools.learning.records import Game
from engine.tools.learning.trainer import export
from engine.tools.terminal import bar, complain, say, warn

_REUSE = 1.0  # older positions in a round of training, for each fresh one
_SECONDS_PER_SAVE = 10
_MOST_ROUNDS_WAITING = 4
_ANCHOR_GAMES = 1000


class Settings(NamedTuple):
    threads: int
    device: str
    nodes: int | None
    round_positions: int
    test_seconds: float
    test_games: int
    window_bytes: int
    pool: Sequence[Path]
    deadline: float


class _TimeIsUpError(Exception):
    pass


def _complain(cause: str) -> None:
    complain("learn", cause)


class Learner:
    def __init__(self, folder: Folder, log: Log, settings: Settings) -> None:
        self._folder, self._log, self._run, self._settings = folder, log, log.runs[-1], settings
        self._earlier_seconds = self._run.core_seconds
        self._run.nodes = max(self._run.nodes, settings.nodes or 0)
        self._replay = ReplayBuffer(folder.path, settings.window_bytes, settings.pool, _complain)
        self._trainer = OnlineTrainer(folder.best, folder.checkpoint, settings.device, _complain)
        self._unsaved = defaultdict[int, deque[Game]](deque)  # by the nodes a move
        self._saved_at = time.monotonic()
        self._may_play = threading.Event()
        self._tally_lock = threading.Lock()

    @property
    def _nodes(self) -> int:
        return self._settings.nodes or self._run.nodes

    @property
    def _gate_nodes(self) -> int:
        """A test's games are learned from too, and show what positions are worth in careful play."""
        return max(gate.NODES, self._nodes)

    @property
    def _self_play_nodes(self) -> int:
        return self._settings.nodes or schedule.self_play_nodes(self._run.nodes)

    def learn(self) -> None:
        """Until the deadline."""
        say(f"Learning in {self._folder.path} on {self._settings.threads} threads. So far: {self._log}")
        try:
            while True:
                write_atomically(self._folder.plot, plot(self._log))
                self._play_test(self._next_test())
        except _TimeIsUpError:
            self._save()
            say(f"Time is up: {self._log}")
        except KeyboardInterrupt:
            self._save()
            raise

    def _next_test(self) -> Test:
        folder, tests = self._folder, self._run.tests
        if not tests or tests[-1].verdict != OPEN:
            if schedule.is_anchor_due(self._run):
                test = Test(kind=ANCHOR, nodes=2 * self._gate_nodes)
            else:
                self._make_candidate()
                test = Test(kind=GATE, nodes=self._gate_nodes)
            test.candidate, test.opponent = (digest(path.read_bytes()) for path in folder.players(test))
            tests.append(test)
            self._save()
        return tests[-1]

    def _make_candidate(self) -> None:
        due, began = schedule.next_gate_at(self._log, self._settings.test_seconds), self._run.core_seconds
        with bar(f"Self-play at {self._self_play_nodes} nodes", due - began) as show:

            def show_progress() -> None:
                show(self._run.core_seconds - began, f"{self._replay.fresh_positions:,} fresh positions")

            while not self._play_round(due, show_progress):
                pass

    def _play_round(self, due: float, show_progress: Callable[[], object]) -> bool:
        """Self-play, and then training while it goes on. Returns whether it has written a candidate."""
        settings, replay, nodes = self._settings, self._replay, self._self_play_nodes
        # A target looks only a few plies ahead, and the rest comes from the player's scores. So what the results teach
        # reaches the opening one step for each new player, and waiting for promotions would take hours for each.
        keep = partial(self._keep, nodes=nodes)
        games = self_play_games(self._trainer.latest(), nodes, settings.threads, secrets.token_hex(), keep)
        with self._playing(games) as poll:
            while True:
                poll()
                if self._tick():
                    replay.refresh()
                show_progress()
                if is_due := self._run.core_seconds >= due:
                    self._save()
                if replay.fresh_positions >= (1 if is_due else settings.round_positions):
                    return self._train(and_export=is_due)

    def _train(self, and_export: bool) -> bool:
        """One round. Returns whether it has written a candidate."""
        fresh, older = self._replay.sample(2 * self._settings.round_positions, _REUSE)
        dataset = Dataset(fresh + older, warn)
        loss = self._trainer.train(dataset, self._tick, schedule.rate_share(self._log))
        to_check_on = dataset.sample_positions() if and_export and loss is not None else []
        self._replay.mark_trained(fresh)
        if to_check_on:
            self._write_candidate(to_check_on)
        self._replay.refresh()
        if loss is not None:
            say(f"{self._log}: loss {loss:.5f}")
        return bool(to_check_on)

    def _write_candidate(self, to_check_on: list[Position]) -> None:
        positions = schedule.positions_to_anneal_on(self._log, self._settings.test_seconds)
        if paths := self._replay.trained(positions, schedule.LEAST_TO_ANNEAL):
            window = Dataset(paths, warn)
            say(f"Annealing on {window.positions:,} positions")
            self._trainer.anneal(window, self._tick, schedule.rate_share(self._log))
        full = Dataset(self._replay.full(positions // schedule.ANNEALED_PER_FINE_TUNED, self._gate_nodes), warn)
        say(f"Fine-tuning on {full.positions:,} positions of full games")
        export(self._trainer.fine_tuned(full, self._tick), self._folder.candidate, to_check_on)

    def _play_test(self, test: Test) -> None:
        most_games = self._settings.test_games if test.kind == GATE else min(_ANCHOR_GAMES, self._settings.test_games)

        def goes_on() -> bool:
            return test.has_passed(most_games) is None if test.kind == GATE else test.games < most_games

        def add(as_black: Game, as_white: Game) -> bool:
            with self._tally_lock:
                test.add(as_black, as_white)
            return self._keep([as_black, as_white], test.nodes) and goes_on()

        if goes_on():
            candidate, opponent = map(load_network, self._folder.players(test))
            pairs = game_pairs(candidate, opponent, test.nodes, self._settings.threads, secrets.token_hex(), add)
            with bar("Testing", most_games) as show, self._playing(pairs) as poll:
                while poll():
                    self._tick(is_testing=True)
                    show(test.games, f"LLR {test.llr:+.2f}" if test.kind == GATE else "")
        self._conclude(test, most_games)

    def _conclude(self, test: Test, most_games: int) -> None:
        run = self._run
        test.core_seconds = run.core_seconds
        test.verdict = MEASURED if test.kind == ANCHOR else PROMOTED if test.has_passed(most_games) else REJECTED
        opponent = self._folder.players(test)[1].name
        say(f"Network {test.candidate} against {opponent} at {test.nodes} nodes: {test.score}; {test.verdict}")
        if test.verdict == PROMOTED:
            run.stalled_since = run.core_seconds
        elif not self._settings.nodes and schedule.needs_deeper_search(self._log):
            run.nodes, run.stalled_since = schedule.deeper(run.nodes), run.core_seconds
            say(f"Progress has stalled, so the line goes on at {run.nodes} nodes a move")
        self._save()
        if test.verdict == PROMOTED:
            self._folder.candidate.replace(self._folder.best)
        self._replay.refresh()

    @contextlib.contextmanager
    def _playing(self, games: contextlib.AbstractContextManager[Poll]) -> Iterator[Poll]:
        with games as poll:
            try:
                yield poll
            finally:
                self._may_play.set()  # a thread that waits could not end

    def _keep(self, games: list[Game], nodes: int) -> bool:
        """The playing threads call it after each game."""
        self._unsaved[nodes].extend(games)
        self._may_play.wait()
        return True

    def _tick(self, is_testing: bool = False) -> bool:
        """Call it often: it keeps the deadline, the pause and the saves. Returns whether it has saved."""
        self._run.core_seconds = self._earlier_seconds + int(time.process_time())
        if self._folder.paused.exists():
            self._pause()
        if time.monotonic() >= self._settings.deadline:
            raise _TimeIsUpError
        # On many cores, self-play can outrun training.
        if is_testing or self._replay.fresh_positions < _MOST_ROUNDS_WAITING * self._settings.round_positions:
            self._may_play.set()
        else:
            self._may_play.clear()
        if time.monotonic() < self._saved_at + _SECONDS_PER_SAVE:
            return False
        self._save()
        return True

    def _pause(self) -> None:
        self._may_play.clear()
        self._save()
        say("Paused")
        while self._folder.paused.exists():
            if time.monotonic() >= self._settings.deadline:
                raise _TimeIsUpError
            time.sleep(0.2)
        say("Resumed")

    def _save(self) -> None:
        for nodes, unsaved in self._unsaved.copy().items():
            games = [unsaved.popleft() for _ in range(len(unsaved))]
            self._replay.add(games, nodes)
            self._run.positions += sum(game.length for game in games)
        with self._tally_lock:
            self._log.write(self._folder.log)
        self._saved_at = time.monotonic()
