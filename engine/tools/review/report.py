"""What a review prints."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from engine.tools.review.notation import MARKS_IN_ENGLISH, MARKS_IN_JAPANESE, move_names, shown_moves
from engine.tools.review.verdicts import Review, summarise, winning_chance
from engine.tools.terminal import markdown_table

_HEADINGS = (
    "Games",
    "Won",
    "Lost",
    "Moves",
    "Best",
    "Mean loss",
    "Inaccuracies",
    "Mistakes",
    "Blunders",
    "Missed mates",
)
_PLIES_IN_A_ROW = 5


def json_lines(review: Review) -> Iterator[str]:
    for ply, verdict in enumerate(review.verdicts, 1):
        fields = {
            "ply": ply,
            "move": str(verdict.move),
            "best": str(verdict.best.pv[0]) if verdict.best.pv else "win",
            "score": verdict.played.score,
            "marks": verdict.marks,
            "best_score": verdict.best.score,
            "line": list(map(str, verdict.best.pv)),
            "chance": round(winning_chance(verdict.played.score), 3),
            "record": review.record.place,
        }
        yield json.dumps(fields)


def fault_lines(review: Review, *, western: bool) -> Iterator[str]:
    position, words = review.record.start, MARKS_IN_ENGLISH if western else MARKS_IN_JAPANESE
    for ply, verdict in enumerate(review.verdicts, 1):
        if verdict.is_fault:
            [move] = move_names(position, [verdict.move], western=western)
            better = " ".join(move_names(position, shown_moves(verdict.best)[:_PLIES_IN_A_ROW], western=western))
            marks = ", ".join(words[mark] for mark in verdict.marks)
            yield f"{ply:4} {move}  {marks} (-{verdict.loss:.0%}); better: {better or 'to declare a win'}"
        position.push(verdict.move)


def summary_table(reviews: Sequence[Review]) -> str:
    rows = [
        # A name must not send commands to the terminal.
        ["".join(c if c.isprintable() else " " for c in each.name) or ("Black", "White")[each.side or 0], *each.cells]
        for each in summarise(reviews)
    ]
    return markdown_table(["Player"], _HEADINGS, rows)
