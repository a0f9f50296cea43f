"""ShogiGUI's book: a graph of positions in Protocol Buffers, of which only the roots say what they are."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cython_ext import Position
from cython_ext.notation import START_SFEN
from engine.book.syntax import BookError, BookMove, Key

MAX_BYTES = 64 << 20

# Field numbers: of the book, of a position, and of a move.
_AUTHOR, _DESCRIPTION, _POSITION = 1, 2, 3
_ID, _SFEN, _MOVE = 1, 7, 9
_CODE, _VERDICT, _WEIGHT, _NEXT_ID = 1, 2, 3, 4
_FORCED, _DUBIOUS, _BLUNDER = 1, 3, 4
_LONGEST_LINE = 500


class _Move(NamedTuple):
    usi: str
    verdict: int
    weight: int
    next_id: int


def is_sbk(head: bytes) -> bool:
    """After at most two texts comes a position."""
    with contextlib.suppress(BookError):
        for number, value in islice(_fields(head), 3):
            if number == _POSITION and isinstance(value, bytes):
                return any(field in (_SFEN, _MOVE) for field, _ in _fields(value))
            if number not in (_AUTHOR, _DESCRIPTION):
                break
    return False


class SbkBook:
    def __init__(self, path: Path) -> None:
        if path.stat().st_size > MAX_BYTES:
            raise BookError(f"is in ShogiGUI's format, which is read whole, and larger than {MAX_BYTES >> 20} MB")
        self._by_key: dict[int, bytes] = {}
        unreached: dict[int, bytes] = {}
        roots = []
        for number, state in _fields(path.read_bytes()):
            if number == _POSITION and isinstance(state, bytes):
                fields = dict(_fields(state))
                unreached[identity := _whole(fields.get(_ID, 0))] = state
                if isinstance(text := fields.get(_SFEN), bytes) and text:
                    roots.append((identity, text.decode("ascii", "replace").removeprefix("sfen ")))
        roots = roots or [(0, START_SFEN)]
        while roots:
            identity, sfen = roots.pop()
            roots += self._add(Position(sfen), identity, unreached, 0)

    def _add(self, position: Position, identity: int, unreached: dict[int, bytes], plies: int) -> list[tuple[int, str]]:
        """The position and all that follows it. Returns where to go on from, in lines too long for Python's stack."""
        if identity not in unreached:
            return []
        if plies == _LONGEST_LINE:
            return [(identity, position.sfen())]
        self._by_key[position.key] = self._by_key.get(position.key, b"") + (state := unreached.pop(identity))
        later = []
        for move in _moves(state):
            if move.next_id in unreached and position.is_legal(move.usi):
                position.push(move.usi)
                later += self._add(position, move.next_id, unreached, plies + 1)
                position.pop()
        return later

    def entries(self, key: Key) -> list[BookMove]:
        """Its moves have no scores, but may be marked."""
        moves = list(_moves(self._by_key.get(key.position().key, b"")))
        sound = [move for move in moves if move.verdict not in (_DUBIOUS, _BLUNDER)]
        forced = [move for move in moves if move.verdict == _FORCED]
        return [BookMove(move.usi, "", 0, None, move.weight) for move in forced or sound]


def _moves(state: bytes) -> Iterator[_Move]:
    for number, move in _fields(state):
        if number == _MOVE and isinstance(move, bytes):
            fields = dict(_fields(move))
            code, verdict, weight, next_id = (_whole(fields.get(n, 0)) for n in (_CODE, _VERDICT, _WEIGHT, _NEXT_ID))
            origin, target = _square(code), _square(code >> 8)
            if not code & 255 and 0 < code >> 24 & 15 < 8:
                origin = f"{' PLNSGBR'[code >> 24 & 15]}*"
            if origin and target and origin != target and not ("*" in origin and code >> 19 & 1):
                yield _Move(f"{origin}{target}{'+' * (code >> 19 & 1)}", verdict, max(0, weight), next_id)


def _square(code: int) -> str:
    file, rank = code >> 4 & 15, code & 15
    return f"{file}{' abcdefghi'[rank]}" if 0 < file < 10 and 0 < rank < 10 else ""


def _whole(value: int | bytes) -> int:
    """As a signed 32-bit number."""
    return (value + (1 << 31)) % (1 << 32) - (1 << 31) if isinstance(value, int) else 0


def _fields(message: bytes) -> Iterator[tuple[int, int | bytes]]:
    at = 0
    while at < len(message):
        tag, at = _varint(message, at)
        if tag & 7 == 0:
            value, at = _varint(message, at)
            yield tag >> 3, value
            continue
        size, at = _varint(message, at) if tag & 7 == 2 else ({1: 8, 5: 4}.get(tag & 7, len(message)), at)
        if (at := at + size) > len(message):
            raise BookError("is in ShogiGUI's format, but cut short or damaged")
        yield tag >> 3, message[at - size : at]


def _varint(message: bytes, at: int) -> tuple[int, int]:
    value = 0
    for length, byte in enumerate(message[at : at + 10]):
        value |= (byte & 127) << 7 * length
        if byte < 128:
            return value, at + length + 1
    raise BookError("is in ShogiGUI's format, but cut short or damaged")
