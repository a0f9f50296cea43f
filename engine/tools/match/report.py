"""The results as text: the pairings, the cross table, how the games ended, and the SPRT."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from engine.tools.match.ratings import Sprt, ratings
from engine.tools.match.results import Results, loser_of, scores
from engine.tools.match.schedule import Pairing
from engine.tools.terminal import markdown_table
from searchers.score import Score


def report(names: Sequence[str], pairs: Sequence[Pairing], results: Results, sprt: Sprt | None) -> str:
    """Markdown. Every pairing has a game in `results`."""
    table = scores(results)
    parts = [
        _pairings(names, pairs, table),
        _cross_table(names, table),
        _endings(names, results),
        _move_times(names, results),
    ]
    if sprt:
        llr = sprt.llr(results)
        verdict = f"{sprt.verdict(llr)} accepted" if sprt.verdict(llr) else "no verdict yet"
        parts.append(
            f"SPRT of H0 {sprt.elo0:+g} against H1 {sprt.elo1:+g}: LLR {llr:.2f} of {sprt.bound:.2f}, {verdict}."
        )
    return "\n\n".join(parts) + "\n"


def _pairings(names: Sequence[str], pairs: Sequence[Pairing], table: Mapping[Pairing, Score]) -> str:
    rows = []
    for first, second in pairs:
        score = table[second, first]
        rows.append(
            [names[second], names[first], *map(str, score), f"{score.share:.1%}", f"{score.elo():+.0f}", score.interval]
        )
    return markdown_table(["Player", "Against"], ["Won", "Lost", "Drawn", "Score", "Elo", "95% interval"], rows)


def _cross_table(names: Sequence[str], table: Mapping[Pairing, Score]) -> str:
    players = range(len(names))
    number_columns = [str(player + 1) for player in players]
    rows = [[str(row + 1), names[row], *(_points(table.get((row, column))) for column in players)] for row in players]
    # With two players, the rating is that of their pairing.
    if len(names) > 2:
        number_columns += ["Elo", "95% interval"]
        for row, (elo, margin) in zip(rows, ratings(len(names), table), strict=True):
            row += [f"{round(elo):+}", f"{elo - margin:+.0f} to {elo + margin:+.0f}"] if margin else ["0", ""]
    return markdown_table(["No.", "Player"], number_columns, rows)


def _points(score: Score | None) -> str:
    return f"{score.wins + score.draws / 2:g}/{sum(score)}" if score else ""


def _endings(names: Sequence[str], results: Results) -> str:
    endings = Counter(summary.result.ending for summary in results.values())
    forfeits = Counter(names[loser_of(game, result)] for game, (result, *_) in results.items() if result.is_forfeit)
    errors = Counter[str]()
    for game, summary in results.items():
        errors += Counter(dict(zip((names[game.black], names[game.white]), summary.errors, strict=True)))
    tallies = {"Endings": endings, "Forfeits": forfeits, "Errors": errors}
    return "\n".join(
        f"{title}: {'; '.join(f'{name} {games}' for name, games in tally.most_common())}."
        for title, tally in tallies.items()
        if tally
    )


def _move_times(names: Sequence[str], results: Results) -> str:
    """A player that habitually runs into the grace has more time than the others, and this shows it."""
    times = defaultdict(list)
    for game, summary in results.items():
        for player, mean in zip((game.black, game.white), summary.mean_move_ms, strict=True):
            if mean is not None:
                times[player].append(mean)
    means = (f"{name} {fmean(times[player] or [0]):.0f}" for player, name in enumerate(names))
    return f"Milliseconds a move: {'; '.join(means)}."
