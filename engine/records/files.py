"""Files and folders of records. A file's content tells its format, whatever its name."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from engine.records.csa_reader import is_csa_line, read_csa
from engine.records.kif_reader import is_kif_line, read_kif
from engine.records.list_reader import is_list_line, read_list
from engine.records.record import Record
from engine.system.textfile import TextError, TextLine, read_lines

__all__ = ["Record", "read_records", "scan_records"]

MAX_RECORD_BYTES = 16 << 20
"""Of a KIF, KI2 or CSA file. A list may be as large as any text file."""

_Reader = Callable[[Sequence[TextLine]], Iterator[Record | TextError]]
_READERS: dict[str, _Reader] = {
    **dict.fromkeys([".kif", ".kifu", ".ki2", ".ki2u", ".bod"], read_kif),
    ".csa": read_csa,
    **dict.fromkeys([".sfen", ".usi"], read_list),
}
_MAYBE_RECORDS = (".txt", ".tsv")
_LINES_TO_TELL_BY = 1000


def read_records(path: str | os.PathLike[str]) -> list[Record]:
    """All that a file or a folder holds. The first fault raises a ValueError that names its file and line."""
    records = []
    for found in scan_records([path]):
        if isinstance(found, TextError):
            raise found
        records.append(found)
    return records


def scan_records(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Record | TextError]:
    """The records of files and folders, in order. In place of one that cannot be read comes its error."""
    for path in map(Path, paths):
        found = _scan_folder(path) if os.path.isdir(path) else _scan_file(path)
        yield next(found, TextError(f"{path} holds no record"))
        yield from found


def _scan_folder(folder: Path) -> Iterator[Record | TextError]:
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = _visible_in_order(folders)
        for path in (Path(parent, name) for name in _visible_in_order(names)):
            if path.suffix.lower() in _READERS:
                yield from scan_records([path])
            elif path.suffix.lower() in _MAYBE_RECORDS:
                yield from _scan_file(path, only_if_known=True)
    yield from (TextError(f"{error.filename}: {error.strerror}") for error in errors)


def _visible_in_order(names: Iterable[str]) -> list[str]:
    """2.kif comes before 10.kif. macOS leaves a hidden twin of each file on other systems' disks."""
    visible = (name for name in names if not name.startswith("."))
    return sorted(visible, key=lambda name: (re.sub("[0-9]+", lambda run: run[0].zfill(20), name.lower()), name))


def _scan_file(path: Path, *, only_if_known: bool = False) -> Iterator[Record | TextError]:
    by_suffix = _READERS.get(path.suffix.lower(), read_list)
    try:
        _check_size(path, by_suffix)
        lines = read_lines(path)
        if not (reader := _reader_by_content(lines)) and only_if_known:
            return
        _check_size(path, reader := reader or by_suffix)
    except OSError as error:
        yield TextError(f"{path}: {error.strerror}")
    except TextError as error:
        yield error
    else:
        records = reader(lines) if lines else iter(())
        first = list(islice(records, 2))
        for record in chain(first, records):
            if isinstance(record, Record):
                record.is_alone = len(first) == 1
            yield record


def _check_size(path: Path, reader: _Reader) -> None:
    if reader is not read_list and path.stat().st_size > MAX_RECORD_BYTES:
        raise TextError(f"{path} is larger than the limit of {MAX_RECORD_BYTES >> 20} MB for KIF, KI2 and CSA")


def _reader_by_content(lines: Sequence[TextLine]) -> _Reader | None:
    for line in islice((line for line in lines if not line.text.startswith(("#", "//", "'", "*"))), _LINES_TO_TELL_BY):
        for is_its_line, reader in ((is_list_line, read_list), (is_csa_line, read_csa), (is_kif_line, read_kif)):
            if is_its_line(line):
                return reader
    return None
