"""The searches that score a book and grow it.

Minimax needs each position's best move outside the book, so every position keeps one move that a search has chosen and
that leaves the book. What is still to do can so be read from the book alone, and a run may stop anywhere.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from cython_ext import Position
from engine.tools.analysis_pool import AnalysisPool, Analyst
from engine.tools.book.graph import BookGraph, Node, key_of
from searchers import Line

_LEAST_IN_A_ROUND = 4
_SHARE_IN_A_ROUND = 20


class _Job(NamedTuple):
    """Each search is among some of the position's moves."""

    sfen: str
    searches: list[list[str]]


def score_and_grow(book: BookGraph, pool: AnalysisPool, roots: list[str], size: int, plies: int) -> Iterator[int]:
    """Until the book has `size` positions. After each position that is searched it yields how many wait."""
    waiting = list(book.nodes.values())
    while True:
        while jobs := [job for node in waiting if (job := _job(book, node)).searches]:
            for done, (job, lines) in enumerate(zip(jobs, pool.map(_search, jobs), strict=True), 1):
                for line in lines:
                    _note(book.node(job.sfen), line)
                yield len(jobs) - done + max(0, size - len(book.nodes))
            # A move that a search has added may transpose into the book.
            waiting = [book.node(job.sfen) for job in jobs]
        book.back_up()
        count = min(size - len(book.nodes), max(_LEAST_IN_A_ROUND, len(book.nodes) // _SHARE_IN_A_ROUND))
        if not (new := book.most_urgent(count, roots, plies)):
            return
        added = set(map(key_of, new))
        parents = [node for node in book.nodes.values() if any(key_of(e.child) in added for e in node.entries.values())]
        waiting = parents + [book.node(sfen) for sfen in new]


def _job(book: BookGraph, node: Node) -> _Job:
    leaves = book.leaves(node)
    searches = [[move] for move, entry in leaves.items() if entry.score is None]
    if all(entry.count for entry in leaves.values()):
        others = [move for move in map(str, Position(node.sfen).legal_moves()) if move not in node.entries]
        searches += [others] if others else []
    return _Job(node.sfen, searches)


def _search(analyst: Analyst, job: _Job) -> list[Line]:
    return [analyst.search(Position(job.sfen), moves) for moves in job.searches]


def _note(node: Node, line: Line) -> None:
    move, ponder, *_ = *map(str, line.pv), "none"
    entry = node.entry(move)
    entry.ponder, entry.score, entry.depth = ponder, line.score, max(1, line.depth)
