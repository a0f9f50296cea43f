"""From a book's entries to the move that is played."""

from __future__ import annotations

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cython_ext import Move, Position
from engine.book.files import Book
from engine.book.syntax import BookMove, parse_key
from searchers import Line

# A larger score would be shown as a mate, and a book proves none.
_MAX_SCORE = 27_000
_MAX_DEPTH = 1000
MOST_BOOK_MOVES = 10_000
_OPPOSITE_SQUARES = str.maketrans("123456789abcdefghi", "987654321ihgfedcba")


def choose(book: Book, sfen: str, root_moves: Sequence[Move], settings: Mapping[str, Any]) -> list[Line]:
    """The line to play, then the book's other moves. There are none if the options rule the position out."""
    _, turn, _, move_number = sfen.split()
    if int(move_number) > settings["BookMoves"] < MOST_BOOK_MOVES:
        return []
    allowed = set(map(str, root_moves))
    entries = _merged(entries_at(book, sfen), allowed)
    if not entries and settings["FlippedBook"]:
        entries = _merged(map(_flipped_entry, entries_at(book, _flipped_sfen(sfen))), allowed)
    entries.sort(key=lambda entry: (-entry.score, -entry.frequency, entry.move))
    # Books keep refuted lines too. Below this score, a search has better chances.
    least = settings["BookEvalBlackLimit" if turn == "b" else "BookEvalWhiteLimit"]
    if not entries or entries[0].score < least or _is_shallow(entries[0], settings["BookDepthLimit"]):
        return []
    # With the position mixed in, one seed gives one game, and not the same random number on every move.
    rng = random.Random(f"{settings['Seed']} {sfen}" if settings["Seed"] else None)
    chosen = _sample(entries, settings["BookEvalDiff"], least, rng)
    entries.sort(key=lambda entry: entry is not chosen)
    return [line_of(sfen, entry) for entry in entries[: settings["MultiPV"]]]


def _is_shallow(best: BookMove, limit: int) -> bool:
    return best.depth is not None and max(0, best.depth) < limit


def entries_at(book: Book, sfen: str) -> list[BookMove]:
    key = parse_key(f"sfen {sfen}".encode())
    return book.entries(key) if key else []


def _merged(entries: Iterable[BookMove], allowed: set[str]) -> list[BookMove]:
    """A move that is listed twice has both its counts, and the score of the deeper search."""
    merged: dict[str, BookMove] = {}
    for entry in entries:
        if earlier := merged.get(entry.move):
            merged[entry.move] = (entry if (entry.depth or 0) > (earlier.depth or 0) else earlier)._replace(
                frequency=earlier.frequency + entry.frequency
            )
        elif entry.move in allowed:
            merged[entry.move] = entry
    return list(merged.values())


def _sample(ranked: list[BookMove], margin: int, least: int, rng: random.Random) -> BookMove:
    """Scores come first. Among the good moves, a count of 0 rules one out, unless they all have it."""
    good = [entry for entry in ranked if entry.score >= max(ranked[0].score - margin, least)]
    wanted = [entry for entry in good if entry.frequency] or good
    return rng.choices(wanted, [entry.frequency or 1 for entry in wanted])[0] if margin else wanted[0]


def line_of(sfen: str, entry: BookMove) -> Line:
    position = Position(sfen)
    position.push(entry.move)
    if entry.ponder in map(str, position.legal_moves()):
        position.push(entry.ponder)
    return Line(
        tuple(position.moves), max(-_MAX_SCORE, min(entry.score, _MAX_SCORE)), max(1, min(entry.depth or 0, _MAX_DEPTH))
    )


def _flipped_sfen(sfen: str) -> str:
    board, turn, hands, _ = sfen.split()
    # Read backwards, a promotion's sign comes after its piece.
    parts = board[::-1].swapcase().split("+")
    flipped = "".join(f"{part[:-1]}+{part[-1]}" for part in parts[:-1]) + parts[-1]
    return f"{flipped} {'w' if turn == 'b' else 'b'} {hands.swapcase()}"


def _flipped_entry(entry: BookMove) -> BookMove:
    return entry._replace(move=flipped_move(entry.move), ponder=flipped_move(entry.ponder))


def flipped_move(move: str) -> str:
    return move.translate(_OPPOSITE_SQUARES)
