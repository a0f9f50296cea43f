"""A match from start to end: check everything, play what the folder still lacks, and report."""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import random
import signal
import sys
from collections.abc import Iterator, Sequence

from cython_ext import EnteringKingRule, Rules
from engine.records.kif import encode_kif
from engine.records.openings import read_openings
from engine.records.positions import read_position
from engine.records.random_openings import RandomOpenings
from engine.tools.files import write_atomically
from engine.tools.match.flags import parse_flags
from engine.tools.match.journal import Journal, open_journal
from engine.tools.match.parallel import play_in_parallel
from engine.tools.match.players import parse_players
from engine.tools.match.pool import EnginePool
from engine.tools.match.ratings import Sprt
from engine.tools.match.report import report
from engine.tools.match.results import Results, loser_of, scores
from engine.tools.match.schedule import ScheduledGame, pairings, schedule
from engine.tools.match.time_control import TimeControl
from engine.tools.match.usi_game import PlayedGame, UsiGame
from engine.tools.terminal import bar, run, say, warn

# These two are written to the journal, so an older match resumes only while they stay as they are.
_STORED_FLAGS = (*TimeControl._fields, "max_moves", "adjudicate", "ladder", "seed")
_RANDOM_OPENINGS = "drawn by lot"  # as version 1 of the match file has it


def main(arguments: Sequence[str]) -> int:
    flags = parse_flags(arguments)
    with _kills_as_interrupts():
        return run("match", lambda: _Match(flags).run())


class _Match:
    def __init__(self, flags: argparse.Namespace) -> None:
        self._flags = flags
        self._time_control = TimeControl(*(getattr(flags, name) for name in TimeControl._fields))
        self._rules = Rules(EnteringKingRule[flags.entering_king], flags.max_moves)
        self._players = parse_players(flags.players, dict(flags.option))
        self._names = [player.name for player in self._players]
        self._pairs = pairings(len(self._players), flags.ladder)
        self._schedule = schedule(self._pairs, flags.games // 2)
        self._sprt = Sprt(*flags.sprt) if flags.sprt else None
        self._listed_openings = self._read_openings()
        self._random_openings = RandomOpenings(flags.seed)
        self._pool = EnginePool(self._players, self._rules)
        self._errors_seen: set[tuple[int, str]] = set()

    def run(self) -> None:
        with contextlib.closing(self._pool):
            self._pool.check()
            self._flags.out.mkdir(parents=True, exist_ok=True)
            with open_journal(self._flags.out / "match.jsonl", self._settings(), self._pairs) as journal:
                try:
                    self._play(journal)
                finally:
                    self._pool.close()
                    self._report(journal.results)

    def _read_openings(self) -> list[str]:
        if self._flags.openings is None:
            return []
        openings = read_openings(self._flags.openings, self._rules, self._flags.opening_plies, warn)
        if 2 * len(openings) < self._flags.games:
            warn(f"{len(openings)} openings are too few for {self._flags.games} games, so they repeat")
        # Files tend to be sorted, and a short match would see one corner of them.
        random.Random(self._flags.seed).shuffle(openings)
        return openings

    def _settings(self) -> dict[str, object]:
        """All that must stay the same for old and new games to belong together."""
        listed, rule = self._listed_openings, self._rules.entering_king
        digest = hashlib.sha256("\n".join(listed).encode()).hexdigest()[:12]
        return {
            **{f"player {number}": player._asdict() for number, player in enumerate(self._players, 1)},
            **{f"--{name.replace('_', '-')}": getattr(self._flags, name) for name in _STORED_FLAGS},
            # The default is left out, as it is in the files of matches that had no choice.
            **({} if rule == Rules().entering_king else {"--entering-king": rule.name}),
            "--openings": f"{len(listed)} lines with digest {digest}" if listed else _RANDOM_OPENINGS,
        }

    def _play(self, journal: Journal) -> None:
        missing = [game for game in self._schedule if game not in journal.results]
        played = len(self._schedule) - len(missing)
        print(f"{played} of {len(self._schedule)} games are played; --out {self._flags.out} resumes", file=sys.stderr)
        if self._is_decided(journal.results):
            return
        games = play_in_parallel(missing, self._new_game, self._flags.parallel)
        with bar("Match", len(self._schedule)) as show, contextlib.closing(games):
            show(played)
            for done, game in enumerate(games, played + 1):
                self._record(game, journal)
                show(done, self._progress_note(journal.results))
                if self._is_decided(journal.results):
                    return

    def _new_game(self, scheduled: ScheduledGame) -> UsiGame:
        listed, number, flags = self._listed_openings, scheduled.round, self._flags
        text = listed[number % len(listed)] if listed else self._random_openings.get(number)
        opening = read_position(text, self._rules)
        return UsiGame(scheduled, opening, self._time_control, flags.adjudicate, self._pool, flags.seed)

    def _record(self, game: PlayedGame, journal: Journal) -> None:
        (number, black, white), result = game.scheduled, game.record.result
        stem = f"{number + 1:04}-{black + 1}-{white + 1}"
        # The KIF file comes first, so that every game in the journal has one.
        suffix, kif = encode_kif(game.record, (self._names[black], self._names[white]))
        write_atomically(self._flags.out / (stem + suffix), kif)
        journal.add(game.scheduled, game.summary, game.record)
        if result.is_forfeit:
            loser = self._names[loser_of(game.scheduled, result)]
            warn(f"{loser} forfeits game {stem}: {result.ending}: {result.detail}")
        for player, error in set(game.errors) - self._errors_seen:
            warn(f"{self._names[player]} reports an error in game {stem}: {error!a}")
        self._errors_seen.update(game.errors)

    def _is_decided(self, results: Results) -> bool:
        return bool(self._sprt and self._sprt.verdict(self._sprt.llr(results)))

    def _progress_note(self, results: Results) -> str:
        if len(self._players) > 2:
            return f"{len(results)} games"
        return str(scores(results)[1, 0]) + (f", LLR {self._sprt.llr(results):.2f}" if self._sprt else "")

    def _report(self, results: Results) -> None:
        if not scores(results).keys() >= set(self._pairs):
            if results:
                warn("there is no report until every pairing has played")
            return
        text = report(self._names, self._pairs, results, self._sprt)
        write_atomically(self._flags.out / "results.md", text.encode())
        say(text.rstrip("\n"))
        # Importing matplotlib takes longer than refusing a bad command.
        from engine.tools.match.plot import plot

        write_atomically(self._flags.out / "elo.svg", plot(self._names, results))


@contextlib.contextmanager
def _kills_as_interrupts() -> Iterator[None]:
    """The players have process groups of their own, so only we hear that the terminal has gone."""
    signals = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # One that is ignored, as under nohup, stays so.
    handled = [number for number in signals if signal.getsignal(number) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
