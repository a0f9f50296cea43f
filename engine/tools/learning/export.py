"""Our games as PSV or hcpe records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.tools.files import check_writable, write_atomically
from engine.tools.learning._packed import pack_game, record_size
from engine.tools.learning.dataset import start_of
from engine.tools.learning.records import DataError, read_records
from engine.tools.terminal import bar, say, warn


def export_games(paths: Sequence[Path], out: Path, is_hcpe: bool) -> None:
    check_writable(out)
    if any(out.resolve() == path.resolve() for path in paths):
        raise DataError(f"{out} is a file of games, and would be overwritten")
    size = 0

    def packed_games() -> Iterator[bytes]:
        nonlocal size
        for done, path in enumerate(paths):
            show(done)
            for record in read_records(path, warn):
                sfen, plies, result = record.game
                try:
                    packed = pack_game(start_of(sfen), plies, result, is_hcpe)
                except ValueError as error:
                    raise DataError(f"{path} is corrupt at byte {record.start}: {error}") from error
                size += len(packed)
                yield packed

    with bar("Exporting", len(paths)) as show:
        write_atomically(out, packed_games())
    say(f"{out}: {size // record_size(is_hcpe):,} positions as {'hcpe' if is_hcpe else 'PSV'}")
