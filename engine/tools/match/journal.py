"""The match file: a line of settings, then a line for each game. A kill costs at most the line being written."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from engine.records.game import GameRecord, Result
from engine.system.locks import try_to_lock
from engine.system.textfile import TextLine, split_lines
from engine.tools.files import write_atomically
from engine.tools.match.results import GameSummary
from engine.tools.match.schedule import Pairing, ScheduledGame
from engine.tools.terminal import UserError

_MAGIC = "kodachi match"
_VERSION = 1
_MEAN_MOVE_MS = "pace"


class Journal:
    def __init__(self, file: BinaryIO, results: dict[ScheduledGame, GameSummary]) -> None:
        self._file = file
        self.results = results

    def add(self, game: ScheduledGame, summary: GameSummary, record: GameRecord) -> None:
        fields = {
            **game._asdict(),
            **summary.result._asdict(),
            _MEAN_MOVE_MS: summary.mean_move_ms,
            "errors": summary.errors,
            "opening": record.opening,
            "moves": " ".join(ply.move for ply in record.plies),
        }
        self._file.write(_line(fields))
        self._file.flush()
        os.fsync(self._file.fileno())
        self.results[game] = summary


@contextlib.contextmanager
def open_journal(path: Path, settings: Mapping[str, object], pairs: Sequence[Pairing]) -> Iterator[Journal]:
    """Starts a match, or resumes the one in the file if it has these settings."""
    if not path.exists():
        write_atomically(path, _line({"magic": _MAGIC, "version": _VERSION, "settings": settings}))
    with _locked(path) as file:
        raw = file.read()
        # A power cut can leave zeros where the last line was to be. A single one ends UTF-16.
        lines = split_lines(path, re.sub(rb"(?<!\0)\0\0+\Z", b"", raw))
        _check_settings(path, _read_settings(path, lines[0].text if lines else ""), json.loads(_line(settings)))
        if not raw.endswith((b"\n", b"\n\0")) and _fields(lines[-1].text) is None:
            del lines[-1]
        results = dict(_read_game(line, pairs) for line in lines[1:])
    # An editor may have changed the encoding, and what we add must fit what is there.
    if (utf8 := "".join(f"{line.text}\n" for line in lines).encode()) != raw:
        write_atomically(path, utf8)
    with _locked(path) as file:
        file.seek(0, os.SEEK_END)
        yield Journal(file, results)


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[BinaryIO]:
    with path.open("r+b") as file:
        if not try_to_lock(file):
            raise UserError(f"another match is writing to {path}")
        yield file


def _line(fields: Mapping[str, object]) -> bytes:
    return f"{json.dumps(fields)}\n".encode()


def _fields(text: str) -> dict[str, Any] | None:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def _read_settings(path: Path, text: str) -> dict[str, Any]:
    header = _fields(text)
    if not header or header.get("magic") != _MAGIC:
        raise UserError(f"{path} is not a match file")
    if header.get("version") != _VERSION or not isinstance(header.get("settings"), dict):
        raise UserError(f"{path} is a match file of version {header.get('version')}, and this Kodachi reads {_VERSION}")
    return dict(header["settings"])


def _check_settings(path: Path, old: Mapping[str, object], new: Mapping[str, object]) -> None:
    for name in {**new, **old}:
        if old.get(name) != new.get(name):
            raise UserError(
                f"{path} holds a match with other settings: {name} was {old.get(name)} and is now {new.get(name)}. "
                "Give the same settings to resume it, or another --out"
            )


def _read_game(line: TextLine, pairs: Sequence[Pairing]) -> tuple[ScheduledGame, GameSummary]:
    with contextlib.suppress(ValueError, KeyError, TypeError, OverflowError):
        fields = _fields(line.text) or {}
        game = ScheduledGame(*(int(fields[name]) for name in ScheduledGame._fields))
        black, white = (None if mean is None else float(mean) for mean in fields[_MEAN_MOVE_MS])
        black_errors, white_errors = map(int, fields.get("errors", (0, 0)))
        if fields["points"] in (0, 0.5, 1) and (min(game[1:]), max(game[1:])) in pairs:
            result = Result(fields["points"], str(fields["ending"]), str(fields["detail"]))
            return game, GameSummary(result, (black, white), (black_errors, white_errors))
    raise UserError(f"{line.path}, line {line.number} is damaged; delete the line to play that game again")
