"""From a book's entries to the move that is played."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterable, Sequence

from cython_ext import Move, NotationError, Position
from engine.book.files import Book
from engine.book.syntax import Entry, parse_key
from engine.core.options import DEEPEST, Settings
from engine.usi.info import playable
from searchers import Line

# Beyond it a score would be shown as a mate, which nobody has proved to us.
_LARGEST_SCORE = 27_000
_OPPOSITE_SQUARES = str.maketrans("123456789abcdefghi", "987654321ihgfedcba")


def choose(book: Book, sfen: str, root_moves: Sequence[Move], settings: Settings) -> list[Line]:
    """The line to play, then the book's other moves. There are none when it has no move among `root_moves`."""
    allowed = set(map(str, root_moves))
    entries = _merged(_entries(book, sfen), allowed)
    if not entries and settings["FlippedBook"]:
        entries = _merged(map(_flipped_entry, _entries(book, _flipped_sfen(sfen))), allowed)
    if not entries:
        return []
    entries.sort(key=lambda entry: (-entry.score, -entry.times, entry.move))
    # With the position mixed in, one seed gives one game, and not the same draw on every move.
    lots = random.Random(f"{settings['Seed']} {sfen}" if settings["Seed"] else None)
    chosen = _draw(entries, settings["BookEvalDiff"], lots)
    entries.sort(key=lambda entry: entry is not chosen)
    return playable(Position(sfen), map(_line, entries[: settings["MultiPV"]]))


def _entries(book: Book, sfen: str) -> list[Entry]:
    key = parse_key(f"sfen {sfen}".encode())
    return book.entries(key) if key else []


def _merged(entries: Iterable[Entry], allowed: set[str]) -> list[Entry]:
    """A move that is listed twice has both its counts, and the opinion of the deeper search."""
    merged: dict[str, Entry] = {}
    for entry in entries:
        if known := merged.get(entry.move):
            merged[entry.move] = (entry if entry.depth > known.depth else known)._replace(
                times=known.times + entry.times
            )
        elif entry.move in allowed:
            merged[entry.move] = entry
    return list(merged.values())


def _draw(ranked: list[Entry], margin: int, lots: random.Random) -> Entry:
    # A count of 0 is how an author rules a move out, unless the book keeps no counts at all.
    wanted = [entry for entry in ranked if entry.times] or ranked
    if not margin:
        return wanted[0]
    good = [entry for entry in wanted if entry.score >= wanted[0].score - margin]
    return lots.choices(good, [entry.times or 1 for entry in good])[0]


def _line(entry: Entry) -> Line:
    pv = [Move(entry.move)]
    with contextlib.suppress(NotationError):
        pv.append(Move(entry.reply))
    return Line(tuple(pv), max(-_LARGEST_SCORE, min(entry.score, _LARGEST_SCORE)), max(1, min(entry.depth, DEEPEST)))


def _flipped_sfen(sfen: str) -> str:
    board, turn, hands, _ = sfen.split()
    # Read backwards, a promotion's sign comes after its piece.
    parts = board[::-1].swapcase().split("+")
    turned = "".join(f"{part[:-1]}+{part[-1]}" for part in parts[:-1]) + parts[-1]
    return f"{turned} {'w' if turn == 'b' else 'b'} {hands.swapcase()}"


def _flipped_entry(entry: Entry) -> Entry:
    return entry._replace(move=entry.move.translate(_OPPOSITE_SQUARES), reply=entry.reply.translate(_OPPOSITE_SQUARES))
