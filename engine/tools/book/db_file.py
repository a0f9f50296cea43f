"""A book's graph from a `.db`, and back. Its comments stay with their positions and moves."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from engine.book.syntax import content, is_move, parse_entries, parse_key
from engine.system.textfile import TextLine, read_lines
from engine.tools.book.graph import BookGraph, Entry, Node
from engine.tools.terminal import UserError

MAX_BOOK_BYTES = 64 << 20

_HEADER = "#YANEURAOU-DB2016 1.00"
_GAMES = "#KODACHI-GAMES 1 "
_GAMES_IN_A_LINE = 8
# Readers take a missing score for 0, which would rank a move that was never searched above a sound one at -50.
_UNSEARCHED = -30_000


def read_db(path: Path) -> BookGraph:
    """A line that could not be written back is an error."""
    if path.stat().st_size > MAX_BOOK_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_BOOK_BYTES >> 20} MB for a book that is changed")
    book, node = BookGraph(), None
    comments = book.comments
    for line in read_lines(path):
        text = content(line.text.encode())
        if line.text.startswith(_GAMES):
            book.games.update(line.text.removeprefix(_GAMES).split())
            continue
        if node and is_move(text):
            comments = _add_entry(node, text).comments
        elif text:
            node = _add_node(book, line, text)
            comments = node.comments
        start = min((at for mark in ("#", "//") if (at := line.text.find(mark)) >= 0), default=None)
        if start is not None and not line.text.startswith(("#YANEURAOU-DB", "# NOE:")):
            comments.append(line.text[start:])
    return book


def _add_node(book: BookGraph, line: TextLine, text: bytes) -> Node:
    if not (key := parse_key(text)):
        raise line.error("this is no position or move of a book in YaneuraOu's .db format")
    try:
        position = key.position().sfen().rpartition(" ")[0]
        number = text.split()[4:]
        return book.node(f"{position} {max(1, min(int(number[0]), 9999)) if number else 1}")
    except ValueError as error:
        raise line.error(error) from None


def _add_entry(node: Node, text: bytes) -> Entry:
    [read] = parse_entries([text])
    entry = node.entry(read.move)
    entry.count += read.frequency
    if (read.score not in (0, _UNSEARCHED) or read.depth) and (read.depth or 0) >= entry.depth:
        entry.score, entry.depth = read.score, read.depth or 0
    entry.ponder = read.ponder or entry.ponder
    return entry


def encode_db(book: BookGraph) -> bytes:
    """Sorted, so that it can be searched on disk."""
    return "".join(f"{line}\n" for line in _lines(book)).encode()


def _lines(book: BookGraph) -> Iterator[str]:
    yield from (_HEADER, *book.comments)
    for _, node in sorted(book.nodes.items()):
        yield from (f"sfen {node.sfen}", *node.comments)
        yield from _move_lines(node)
    games = sorted(book.games)
    for start in range(0, len(games), _GAMES_IN_A_LINE):
        yield _GAMES + " ".join(games[start : start + _GAMES_IN_A_LINE])


def _move_lines(node: Node) -> Iterator[str]:
    missing = _UNSEARCHED if any(entry.score is not None for entry in node.entries.values()) else 0
    scores = {move: missing if entry.score is None else entry.score for move, entry in node.entries.items()}
    for move, entry in sorted(node.entries.items(), key=lambda item: (-scores[item[0]], -item[1].count)):
        yield from (f"{move} {entry.ponder} {scores[move]} {entry.depth} {entry.count}", *entry.comments)
