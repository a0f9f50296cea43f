"""A match from start to end: check everything, play what the folder still lacks, and report."""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import random
import signal
import sys
from collections.abc import Iterator, Sequence

from engine.tools.files import write_atomically
from engine.tools.match.flags import parse_flags
from engine.tools.match.game import FORFEITS, Fixture, Game
from engine.tools.match.journal import Journal, open_journal
from engine.tools.match.kif import write_kif
from engine.tools.match.openings import DrawnOpenings, read_openings
from engine.tools.match.players import parse_players
from engine.tools.match.ratings import Results, Sprt, scores
from engine.tools.match.referee import Referee
from engine.tools.match.report import report
from engine.tools.match.stable import Stable
from engine.tools.match.terms import Terms
from engine.tools.match.tournament import pairings, play_games, schedule
from engine.tools.terminal import bar, run, say, warn


def main(arguments: Sequence[str]) -> int:
    flags = parse_flags(arguments)
    with _kills_as_interrupts():
        return run("match", lambda: _Match(flags).run())


class _Match:
    def __init__(self, flags: argparse.Namespace) -> None:
        self._flags = flags
        self._terms = Terms(*(getattr(flags, name) for name in Terms._fields))
        self._players = parse_players(flags.players, dict(flags.option))
        self._names = [player.name for player in self._players]
        self._pairs = pairings(len(self._players), flags.ladder)
        self._fixtures = schedule(self._pairs, flags.games // 2)
        self._sprt = Sprt(*flags.sprt) if flags.sprt else None
        self._listed = self._read_openings()
        self._drawn = DrawnOpenings(flags.seed)
        self._stable = Stable(self._players, flags.max_moves)
        self._errors_seen: set[tuple[int, str]] = set()

    def run(self) -> None:
        with contextlib.closing(self._stable):
            self._stable.check()
            self._flags.out.mkdir(parents=True, exist_ok=True)
            with open_journal(self._flags.out / "match.jsonl", self._settings(), self._pairs) as journal:
                try:
                    self._play(journal)
                finally:
                    self._stable.close()
                    self._report(journal.results)

    def _read_openings(self) -> list[str]:
        if self._flags.openings is None:
            return []
        openings = read_openings(self._flags.openings, self._terms.rules)
        if 2 * len(openings) < self._flags.games:
            warn(f"{len(openings)} openings are too few for {self._flags.games} games, so they repeat")
        # Files tend to be sorted, and a short match would see one corner of them.
        random.Random(self._flags.seed).shuffle(openings)
        return openings

    def _settings(self) -> dict[str, object]:
        """All that must stay the same for old and new games to belong together."""
        digest = hashlib.sha256("\n".join(self._listed).encode()).hexdigest()[:12]
        return {
            **{f"player {number}": player._asdict() for number, player in enumerate(self._players, 1)},
            **{f"--{name.replace('_', '-')}": value for name, value in self._terms._asdict().items()},
            "--ladder": self._flags.ladder,
            "--seed": self._flags.seed,
            "--openings": f"{len(self._listed)} lines with digest {digest}" if self._listed else "drawn by lot",
        }

    def _play(self, journal: Journal) -> None:
        missing = [fixture for fixture in self._fixtures if fixture not in journal.results]
        played = len(self._fixtures) - len(missing)
        print(f"{played} of {len(self._fixtures)} games are played; --out {self._flags.out} resumes", file=sys.stderr)
        if self._is_decided(journal.results):
            return
        games = play_games(missing, self._appoint, self._flags.parallel)
        with bar("Match", len(self._fixtures)) as show, contextlib.closing(games):
            show(played)
            for done, game in enumerate(games, played + 1):
                self._record(game, journal)
                show(done, self._standing(journal.results))
                if self._is_decided(journal.results):
                    return

    def _appoint(self, fixture: Fixture) -> Referee:
        listed = self._listed
        opening = listed[fixture.round % len(listed)] if listed else self._drawn.get(fixture.round)
        return Referee(fixture, opening, self._terms, self._stable, self._flags.seed)

    def _record(self, game: Game, journal: Journal) -> None:
        number, black, white = game.fixture
        stem = f"{number + 1:04}-{black + 1}-{white + 1}"
        # The record comes first, so that every game in the journal has one.
        write_kif(self._flags.out / stem, game, (self._names[black], self._names[white]))
        journal.add(game)
        if game.result.ending in FORFEITS:
            loser = self._names[white if game.result.points else black]
            warn(f"{loser} forfeits game {stem}: {game.result.ending}: {game.result.detail}")
        for player, error in set(game.errors) - self._errors_seen:
            warn(f"{self._names[player]} reports an error in game {stem}: {error!a}")
        self._errors_seen.update(game.errors)

    def _is_decided(self, results: Results) -> bool:
        return bool(self._sprt and self._sprt.verdict(self._sprt.llr(results)))

    def _standing(self, results: Results) -> str:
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
    heeded = [number for number in signals if signal.getsignal(number) == signal.SIG_DFL]
    for number in heeded:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in heeded:
            signal.signal(number, signal.SIG_DFL)
