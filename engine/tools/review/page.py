"""Turns reviews into the data of the page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cython_ext import Color, Move, Position
from engine.records.kif import side_names
from engine.tools.pages import assemble, diagram
from engine.tools.review.comments import own_comments
from engine.tools.review.notation import MARKS_IN_ENGLISH, MARKS_IN_JAPANESE, move_names, shown_moves
from engine.tools.review.verdicts import FAULTS, Review, summarise, winner_of, winning_chance
from searchers import MATE, Line
from searchers.dfpn.problems import after_a_pass

_Data = dict[str, object]


def page(reviews: Sequence[Review], language: str | None, settings: str) -> str:
    """Without a `language`, which is `ja` or `en`, the browser's own decides."""
    data = {
        "language": language,
        "settings": settings,
        "marks": {"en": MARKS_IN_ENGLISH, "ja": MARKS_IN_JAPANESE},
        "faults": FAULTS,
        "players": _players(reviews),
        "games": [_game(review) for review in reviews],
    }
    return assemble("engine.tools.review", ["words.js", "graph.js", "tables.js", "page.js"], data)


def _players(reviews: Sequence[Review]) -> list[_Data]:
    return [{"name": player.name, "side": player.side, "cells": player.cells} for player in summarise(reviews)]


def _game(review: Review) -> _Data:
    record, line = review.record, review.record.main_line
    first = {**_judgement(review.start, record.start.turn), "marks": [], "variations": []}
    first |= {"comments": own_comments(line.opening_comments), "next": _line(record.start, shown_moves(review.start))}
    return {
        "file": record.path.name + ("" if record.is_alone else f":{record.line}"),
        "names": record.names,
        "sides": side_names(record.start),
        "headers": list(record.headers.items()),
        "start": diagram(record.start),
        "plies": [first, *_plies(review)],
        "winner": winner_of(record),
        "ending": line.ending and {"en": line.ending.name.lower().replace("_", " "), "ja": line.ending.value},
        "foul": line.foul,
        "closingComments": line.closing_comments,
        "players": _players([review]),
    }


def _plies(review: Review) -> Iterator[_Data]:
    position, line = review.record.start, review.record.main_line
    for ply, (step, verdict) in enumerate(zip(line.steps, review.verdicts, strict=True)):
        variations = [[each.move for each in other.steps] for other in line.variations if other.ply == ply]
        data = {
            **_judgement(verdict.played, position.turn),
            "move": _line(position, [step.move])[0],
            "marks": verdict.marks,
            "comments": own_comments(step.comments),
            "variations": [_line(position, moves) for moves in variations if moves],
        }
        if not verdict.is_best:
            best = verdict.best
            data["best"] = {**_judgement(best, position.turn), "line": _line(position, shown_moves(best))}
        position.push(step.move)
        data["next"] = _line(position, shown_moves(verdict.reply))
        if verdict.threat:
            data["threat"] = _line(after_a_pass(position), verdict.threat)
        yield data


def _judgement(line: Line, side: Color) -> _Data:
    """For Black. `mate` counts the plies of the line, whoever wins."""
    score = -line.score if side == Color.WHITE else line.score
    return {"score": score, "chance": round(winning_chance(score), 3), "mate": line.mate and MATE - abs(score)}


def _line(position: Position, moves: Sequence[Move]) -> list[_Data]:
    english, japanese = (move_names(position, moves, western=western) for western in (True, False))
    return [{"usi": str(move), "en": en, "ja": ja} for move, en, ja in zip(moves, english, japanese, strict=True)]
