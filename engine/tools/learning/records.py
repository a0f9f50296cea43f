"""The file of self-play games. docs/formats.md describes the format."""

from __future__ import annotations

import os
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from engine.system.locks import try_to_lock
from engine.tools.terminal import UserError

_MAGIC = b"KODACHIG"
_VERSION = 1
_HEADER = _MAGIC + struct.pack("<I", _VERSION)
_MARK = b"\xa5\x5a"
_RECORD = struct.Struct("<2sIHbB")  # mark, checksum of all that follows it, plies, result, length of the SFEN
_CHECKED_FROM = 6
_LONGEST_RECORD = _RECORD.size + 255 + 4 * 65535
_READ_SIZE = 1 << 22

Warn = Callable[[str], None]


class DataError(UserError):
    """A file of games that cannot be used. The message names the file and the cause."""


class Game(NamedTuple):
    """`sfen` is empty for the usual start. `plies` holds a 16-bit move and score each. `result` is for Black."""

    sfen: str
    plies: bytes
    result: int

    @property
    def length(self) -> int:
        return len(self.plies) // 4

    def encode(self) -> bytes:
        checked = _RECORD.pack(_MARK, 0, self.length, self.result, len(self.sfen))[_CHECKED_FROM:]
        checked += self.sfen.encode("ascii") + self.plies
        return _MARK + struct.pack("<I", zlib.crc32(checked)) + checked


def file_of_games(games: Iterable[Game]) -> bytes:
    return _HEADER + b"".join(game.encode() for game in games)


class Record(NamedTuple):
    game: Game
    start: int
    end: int
    checksum: int


def _decode(data: bytes, at: int, origin: int) -> Record | None:
    if len(data) - at < _RECORD.size:
        return None
    mark, checksum, length, result, sfen_size = _RECORD.unpack_from(data, at)
    plies_at = at + _RECORD.size + sfen_size
    end = plies_at + 4 * length
    if mark != _MARK or end > len(data) or abs(result) > 1 or zlib.crc32(data[at + _CHECKED_FROM : end]) != checksum:
        return None
    game = Game(data[at + _RECORD.size : plies_at].decode("latin-1"), data[plies_at:end], result)
    return Record(game, origin + at, origin + end, checksum)


def records_between(file: BinaryIO, start: int, end: int) -> Iterator[Record]:
    """The whole games in a stretch of a file. After damage, it goes on from the next mark."""
    while start < end:
        file.seek(start)
        data = file.read(min(_READ_SIZE + _LONGEST_RECORD, end - start))
        at = 0
        while at < min(len(data), _READ_SIZE):
            if record := _decode(data, at, start):
                yield record
                at = record.end - start
            elif (at := data.find(_MARK, at + 1)) < 0:
                at = _READ_SIZE
        start += at or _READ_SIZE


def has_magic(head: bytes) -> bool:
    """Or as much of it as a kill has left."""
    return _MAGIC.startswith(head[: len(_MAGIC)])


def read_records(path: Path, warn: Warn) -> Iterator[Record]:
    """Every whole game of a file, with one warning if anything else is in it."""
    try:
        if not path.is_file():
            raise DataError(f"cannot read games from {path}: there is no such file")
        with path.open("rb") as file:
            _check_header(path, file.read(len(_HEADER)))
            size, end, damaged = os.fstat(file.fileno()).st_size, len(_HEADER), 0
            for record in records_between(file, end, size):
                damaged += record.start - end
                end = record.end
                yield record
    except OSError as error:
        raise DataError(f"cannot read games from {path}: {error.strerror}") from error
    if damaged:
        warn(f"{path} is damaged: {damaged + size - end} bytes are passed over, and its whole games are kept")
    elif size > end:
        warn(f"{path} has a torn tail of {size - end} bytes; its whole games are kept")


def _check_header(path: Path, header: bytes) -> None:
    # A kill can leave a file with only the start of a header, and no games.
    if _HEADER.startswith(header):
        return
    if not header.startswith(_MAGIC):
        raise DataError(f"{path} is not a file of Kodachi's games")
    version = int.from_bytes(header[len(_MAGIC) :], "little")
    raise DataError(f"{path} is in version {version} of the format, and this Kodachi reads version {_VERSION}")


class GameWriter:
    """Adds games to a new or existing file, each in one write, so that a kill tears the last one at most."""

    def __init__(self, path: Path, warn: Warn) -> None:
        self.games = self.positions = 0
        self._file = path.open("ab", buffering=0)
        try:
            self._resume(path, warn)
        except BaseException:
            self._file.close()
            raise

    def _resume(self, path: Path, warn: Warn) -> None:
        if not try_to_lock(self._file):
            raise DataError(f"another self-play is writing to {path}")
        size, end = path.stat().st_size, len(_HEADER)
        for record in read_records(path, warn) if size else ():
            self._count(record.game)
            end = record.end
        if size < len(_HEADER):
            self._file.truncate(0)
            self._append(_HEADER)
        elif 0 < size - end < _LONGEST_RECORD:
            self._file.truncate(end)

    def _count(self, game: Game) -> None:
        self.games += 1
        self.positions += game.length

    def _append(self, data: bytes) -> None:
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise OSError(error.errno, error.strerror, self._file.name) from error

    def write(self, game: Game) -> None:
        self._append(game.encode())
        self._count(game)

    def __enter__(self) -> GameWriter:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
