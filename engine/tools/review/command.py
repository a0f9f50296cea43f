"""The flags, the loop over the games, and where the files go."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.records import Record, scan_records
from engine.records.kif import encode_record
from engine.system.textfile import TextError
from engine.tools.analysis_pool import AnalysisPool, add_search_flags
from engine.tools.files import check_page, write_atomically
from engine.tools.review.analysis import review_game
from engine.tools.review.comments import commented
from engine.tools.review.page import page
from engine.tools.review.report import fault_lines, json_lines, summary_table
from engine.tools.review.verdicts import Review
from engine.tools.reviewed import SUFFIX, without_copies
from engine.tools.terminal import UserError, bar, complain, run, say

_NODES = 200_000


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        "kodachi review",
        description="Finds the mistakes of games. It writes one HTML page, and each game as KIF with comments.",
        epilog="example: kodachi review game.kif --out game.html",
    )
    add, add_notation = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("records", nargs="+", type=Path, metavar="RECORD", help="KIF, KI2, CSA or SFEN files, or folders")
    add("--out", type=Path, metavar="PAGE.html", help="the page; the KIF goes beside it (RECORD.review.html, here)")
    add("--json", action="store_true", help="print one JSON object a line for each move; files only with --out")
    add_notation("--japanese", dest="language", action="store_const", const="ja", help="notation and words")
    add_notation("--western", dest="language", action="store_const", const="en", help="the same (the browser's)")
    add_search_flags(parser, _NODES)
    flags = parser.parse_intermixed_args(arguments)
    return run("review", lambda: _review_all(flags))


def _review_all(flags: argparse.Namespace) -> None:
    found = list(_scan(flags.records))
    records = [each for each in found if isinstance(each, Record)]
    faults = [each for each in found if isinstance(each, TextError)]
    if faults and len(found) == 1:
        raise faults[0]
    for fault in faults:
        complain("review", str(fault))
    if records:
        files = _Files(flags, records) if flags.out or not flags.json else None
        reviews: list[Review] = []
        try:
            for review in _reviews(records, flags):
                reviews.append(review)
                if files:
                    files.write_kif(review)
                if flags.json:
                    say("\n".join(json_lines(review)))
        finally:
            # After Ctrl-C too, the page has the games that are done.
            if reviews:
                _conclude(reviews, flags, files)
    if faults:
        raise UserError(f"{len(faults)} of {len(found)} records could not be reviewed")


def _scan(paths: Sequence[Path]) -> Iterator[Record | TextError]:
    for each in without_copies(scan_records(paths)):
        yield TextError(f"{each.place} has no moves") if isinstance(each, Record) and not each.moves else each


def _reviews(records: Sequence[Record], flags: argparse.Namespace) -> Iterator[Review]:
    done = 0
    with AnalysisPool(flags) as pool, bar("Reviewing", sum(len(record.moves) for record in records)) as show:
        for number, record in enumerate(records, 1):
            plies, note = len(record.moves), f"game {number} of {len(records)}" * (len(records) > 1)
            yield review_game(record, pool, lambda share: show(done + share * plies, note))  # noqa: B023
            done += plies
            if note and not sys.stderr.isatty():
                print(f"{note} is reviewed: {record.place}", file=sys.stderr)


def _conclude(reviews: Sequence[Review], flags: argparse.Namespace, files: _Files | None) -> None:
    if files:
        files.write_page(reviews)
    if files and not flags.json:
        for line in fault_lines(reviews[0], western=flags.language != "ja") if files.is_one_game else ():
            say(line)
        say(f"\n{summary_table(reviews)}\n\n{files.kif}\n{files.page.absolute().as_uri()}")


class _Files:
    """One game's KIF lies beside the page. Those of several lie in a folder there. No record is overwritten."""

    def __init__(self, flags: argparse.Namespace, records: Sequence[Record]) -> None:
        self._flags, self.is_one_game = flags, len(records) == 1
        self.page: Path = flags.out or Path(f"{Path(os.path.abspath(flags.records[0])).stem}{SUFFIX}.html")
        check_page(self.page)
        self._stem = self.page.stem.removesuffix(SUFFIX)
        self.kif = self.page.with_name(self._stem + SUFFIX)
        """The folder, or else the file once it is written."""
        self._taken = {os.path.realpath(record.path).lower() for record in records}

    def write_kif(self, review: Review) -> None:
        record = review.record
        suffix, content = encode_record(commented(review, western=self._flags.language == "en"))
        if self.is_one_game:
            path = self.kif = self._free(self.page.parent, self._stem, suffix, content)
        else:
            self.kif.mkdir(exist_ok=True)
            stem = record.path.stem.removesuffix(SUFFIX)
            path = self._free(self.kif, stem if record.is_alone else f"{stem}-{record.line}", suffix, content)
        write_atomically(path, content)

    def write_page(self, reviews: Sequence[Review]) -> None:
        settings = f"Kodachi, {Path(self._flags.eval).name}, {self._flags.nodes:,} nodes"
        write_atomically(self.page, page(reviews, self._flags.language, settings).encode(errors="replace"))

    def _free(self, folder: Path, stem: str, suffix: str, content: bytes) -> Path:
        """An earlier review may be of another game, or hold its reader's notes."""
        path, number = folder / f"{stem}{SUFFIX}{suffix}", 1
        while os.path.realpath(path).lower() in self._taken or (path.exists() and path.read_bytes() != content):
            number += 1
            path = folder / f"{stem}-{number}{SUFFIX}{suffix}"
        self._taken.add(os.path.realpath(path).lower())
        return path
