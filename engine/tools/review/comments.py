"""The record with its review written into it: scores and lines as ShogiHome reads them, marks, and variations."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cython_ext import Position
from engine.records import Record
from engine.records.kif import score_comment
from engine.records.record import Step, Variation
from engine.tools.review.notation import MARKS_IN_ENGLISH, MARKS_IN_JAPANESE, move_names, shown_moves
from engine.tools.review.verdicts import Review, Verdict, winning_chance
from searchers import Line
from searchers.dfpn.problems import after_a_pass

_MARKS = "|".join([*MARKS_IN_JAPANESE.values(), *MARKS_IN_ENGLISH.values()])
_OF_AN_ANALYSIS = re.compile(rf"#(?:評価値|詰み|読み筋|深さ|ノード数|エンジン)=|\[Kodachi\] (?:{_MARKS})")


def own_comments(comments: Sequence[str]) -> list[str]:
    """Without those of an earlier analysis, which would contradict this one."""
    return [comment for comment in comments if not _OF_AN_ANALYSIS.match(comment)]


def commented(review: Review, *, western: bool) -> Record:
    old, position = review.record.main_line, review.record.start
    opening_comments = [*own_comments(old.opening_comments), *_analysis(position, review.start)]
    line = replace(old, steps=[], variations=[*old.variations], opening_comments=opening_comments)
    known = {(each.ply, step.move) for each in old.variations for step in each.steps[:1]}
    for ply, (step, verdict) in enumerate(zip(old.steps, review.verdicts, strict=True)):
        comments = [*own_comments(step.comments), *_marks(position, verdict, western)]
        if verdict.is_fault and verdict.best.pv and (ply, verdict.best.pv[0]) not in known:
            line.variations.append(Variation(ply, [Step(move) for move in shown_moves(verdict.best)]))
        position.push(step.move)
        line.steps.append(replace(step, comments=[*comments, *_analysis(position, verdict.reply)]))
    return replace(review.record, main_line=line)


def _analysis(position: Position, line: Line) -> Iterator[str]:
    yield f"#{score_comment(line.score, position.turn)}"
    if line.pv:
        yield f"#読み筋={''.join(move_names(position, shown_moves(line), western=False))}"
        yield f"#深さ={line.depth}"


def _marks(before: Position, verdict: Verdict, western: bool) -> Iterator[str]:
    after = before.copy()
    after.push(verdict.move)
    words = MARKS_IN_ENGLISH if western else MARKS_IN_JAPANESE
    if verdict.is_fault:
        marks = ", ".join(words[mark] for mark in verdict.marks if mark != "threat")
        chances = "→".join(f"{winning_chance(line.score):.0%}" for line in (verdict.best, verdict.played))
        better = " ".join(move_names(before, shown_moves(verdict.best), western=western))
        better = f"Better: {better or 'to declare a win'}" if western else f"最善: {better or '入玉宣言'}"
        yield f"[Kodachi] {marks} ({chances}) {better}"
    if verdict.threat:
        mate = " ".join(move_names(after_a_pass(after), verdict.threat, western=western))
        yield f"[Kodachi] {words['threat']}: {mate}"
