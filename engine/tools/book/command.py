"""The flags, and keeping the book's file up to date."""

from __future__ import annotations

import argparse
import contextlib
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from cython_ext import Position
from engine.records import Record, scan_records
from engine.records.positions import read_any_position
from engine.system.locks import try_to_lock
from engine.tools.analysis_pool import AnalysisPool, add_search_flags
from engine.tools.book.db_file import encode_db, read_db
from engine.tools.book.graph import BookGraph
from engine.tools.book.growth import score_and_grow
from engine.tools.files import check_writable, write_atomically
from engine.tools.reviewed import without_copies
from engine.tools.terminal import UserError, bar, complain, number, run, say

_NODES = 100_000
_SECONDS_BETWEEN_SAVES = 10


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        "kodachi book",
        description="Makes a book in YaneuraOu's .db format from records, scores its moves, and grows it by search. "
        "Stop it at any time: the same command goes on from there.",
        epilog="example: kodachi book games/ --out my.db --grow 2000",
    )
    add, add_work = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("records", nargs="*", type=Path, metavar="RECORD", help="KIF, KI2, CSA or SFEN files, or folders")
    add("--out", type=Path, default=Path("book.db"), metavar="BOOK.db", help="made, or added to (%(default)s)")
    add("--plies", type=number(int, 1, 1000), default=24, metavar="N", help="how deep it goes (%(default)s)")
    add("--least-games", type=number(int, 1, 10**9), default=1, metavar="N", help="that a move needs (%(default)s)")
    add_work("--grow", type=number(int, 1, 500_000), default=0, metavar="N", help="until it has N positions")
    add_work("--no-search", action="store_true", help="count the records' moves, and give them no scores")
    add("--position", metavar="TEXT", help="grow from here, as in USI's `position` (wherever the book starts)")
    add_search_flags(parser, _NODES)
    flags = parser.parse_intermixed_args(arguments)
    return run("book", lambda: _make(flags))


def _make(flags: argparse.Namespace) -> None:
    if not (flags.records or flags.grow or flags.out.exists()):
        raise UserError("give records to make a book from, or --grow N")
    check_writable(flags.out)
    faults: list[str] = []
    with _alone(flags.out):
        book = read_db(flags.out) if flags.out.exists() else BookGraph()
        start = _start(flags.position)
        games = book.add_records(_records(flags.records, faults), flags.plies, flags.least_games)
        if book.nodes or flags.grow:
            with contextlib.ExitStack() as stack:
                pool = None if flags.no_search else stack.enter_context(AnalysisPool(flags))
                stack.callback(_save, book, flags.out)
                if pool:
                    _search(book, pool, start or book.roots() or [Position().sfen()], flags)
            moves = sum(len(node.entries) for node in book.nodes.values())
            say(f"{flags.out}: {len(book.nodes):,} positions, {moves:,} moves; {games:,} records were new")
        elif not faults:
            raise UserError(f"no move was played in {flags.least_games} of the records, so there is no book")
    if faults:
        raise UserError(f"{len(faults)} of the records could not be read")


def _start(text: str | None) -> list[str]:
    try:
        return [read_any_position(text).sfen()] if text else []
    except ValueError as error:
        raise UserError(f"--position: {error}") from None


def _records(paths: Sequence[Path], faults: list[str]) -> Iterator[Record]:
    for found in without_copies(scan_records(paths)):
        if isinstance(found, Record):
            yield found
        else:
            faults.append(str(found))
            complain("book", str(found))


def _search(book: BookGraph, pool: AnalysisPool, roots: list[str], flags: argparse.Namespace) -> None:
    saved = time.monotonic()
    with bar("Searching", 1) as show:
        for done, waiting in enumerate(score_and_grow(book, pool, roots, flags.grow, flags.plies), 1):
            show(done / (done + waiting), f"{len(book.nodes):,} positions")
            # A large book takes long to write, so it is written less often.
            if time.monotonic() > saved + _SECONDS_BETWEEN_SAVES + len(book.nodes) / 1000:
                _save(book, flags.out)
                saved = time.monotonic()


def _save(book: BookGraph, path: Path) -> None:
    book.back_up()
    if book.nodes:
        write_atomically(path, encode_db(book))


@contextlib.contextmanager
def _alone(path: Path) -> Iterator[None]:
    """The book is replaced at each save, so the lock is on a file beside it."""
    lock = path.with_name(f".{path.name}.lock")
    with lock.open("ab") as file:
        if not try_to_lock(file):
            raise UserError(f"another run is writing {path}")
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # Windows does not remove an open file
                lock.unlink()
