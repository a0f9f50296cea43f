"""From the lines that a searcher reports to those that a player sees: legal, distinct, in order, and plainly scored."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from cython_ext import Position
from searchers import Line

DECISIVE = 9999
"""Shown for a win that is no mate with a whole line, such as one by the opponent's perpetual check."""

# No evaluation gets this far (MAX_EVAL in cython_ext/score.pxd). Beyond it, a search's scores are only codes.
_LEAST_CODE = 27_000
_LONGEST_PV = 2100


def playable(position: Position, lines: Iterable[Line]) -> tuple[Line, ...]:
    """A plug-in may report anything. Each line is cut at its first illegal move, and dropped if none is left."""
    board, kept = position.copy(), {}
    for line in lines:
        length = 0
        for move in line.pv[:_LONGEST_PV]:
            if not board.is_legal(move):
                break
            board.push(move)
            length += 1
        for _ in range(length):
            board.pop()
        if length and line.pv[0] not in kept:
            kept[line.pv[0]] = line if length == len(line.pv) else line._replace(pv=line.pv[:length])
    return tuple(kept.values())


def without_mate(line: Line) -> Line:
    """For a mate that is not to be announced."""
    return line._replace(score=_LEAST_CODE if line.score > 0 else -_LEAST_CODE)


def with_known_mate(lines: Sequence[Line], known: Line) -> list[Line]:
    """Puts it first, unless the search has found a mate that is as short."""
    if lines and 0 < (lines[0].mate or 0) / (known.mate or 1) <= 1:
        return list(lines)
    # Where every move loses, a line with a better score has only failed to see how.
    return [known, *(line for line in lines if line.pv[0] != known.pv[0] and line.score <= known.score)]


def in_order(lines: Sequence[Line]) -> tuple[Line, ...]:
    """The first stays first, and no other may score above it: a tree plays the most visited move, not the highest."""
    if not lines:
        return ()
    ceiling = max([DECISIVE, *(abs(line.score) for line in lines if abs(line.score) < _LEAST_CODE)])
    first, *others = (
        line
        if line.mate or abs(line.score) < _LEAST_CODE
        else line._replace(score=ceiling * (line.score // abs(line.score)))
        for line in lines
    )
    capped = [
        line if line.score <= first.score else line._replace(score=first.score)
        for line in others
        if line.score <= first.score or not first.mate
    ]
    return (first, *sorted(capped, key=lambda line: -line.score))
