"""Apery's book: one record for each move, sorted by its position's Zobrist key. It has no header."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from cython_ext.notation import move_text, parse_sfen
from engine.book.sorted_records import SortedRecords
from engine.book.syntax import BookError, BookMove, Key

_MOVE = struct.Struct("<QHHi")  # key, move, count, score
_HAND_ORDER = "PLNSGBR"
_PIECE_KEYS, _HAND_KEYS = 31 * 81, 7 * 19


def is_apery(head: bytes) -> bool:
    """By its moves, and by keys that look random and rise."""
    records = list(_MOVE.iter_unpack(head[: len(head) - len(head) % _MOVE.size]))
    keys = [key for key, *_ in records]
    return any(keys) and keys == sorted(keys) and all(_is_move(move) for _, move, _, _ in records) and b"\0" in head


def _is_move(move: int) -> bool:
    """It is coded as ours are."""
    return move < 1 << 15 and move & 127 < 81 and move >> 7 & 127 < 88


class AperyBook:
    def __init__(self, path: Path, on_error: Callable[[str], object]) -> None:
        count, rest = divmod(path.stat().st_size, _MOVE.size)
        if rest:
            raise BookError(f"is in Apery's format, but cut short: its last record has {rest} of {_MOVE.size} bytes")
        self._path = path
        self._records = SortedRecords(path, 0, count, _MOVE, on_error)

    def entries(self, key: Key) -> list[BookMove]:
        with self._path.open("rb") as file:
            found = self._records.find(file, zobrist_key(key))
            return [
                BookMove(move_text(move), "", score, None, count) for _, move, count, score in found if _is_move(move)
            ]


def zobrist_key(key: Key) -> int:
    """Of the board, the turn, and the hand of the side to move."""
    diagram, table = parse_sfen(key.sfen()), _zobrist_table()
    total = table[-1] if diagram.turn else 0
    for square, piece in enumerate(diagram.pieces):
        total ^= table[81 * piece + square] if piece else 0
    for kind, letter in enumerate(_HAND_ORDER):
        total ^= table[_PIECE_KEYS + 19 * kind + diagram.hands[diagram.turn].get(letter, 0)]
    return total


@cache
def _zobrist_table() -> list[int]:
    return list(islice(_mersenne_twister(), _PIECE_KEYS + _HAND_KEYS + 1))


def _mersenne_twister() -> Iterator[int]:
    """MT19937-64 (Nishimura, 2000) from its default seed, as C++ has it. Python has only the 32-bit one."""
    state = [5489]
    for number in range(1, 312):
        state.append((6364136223846793005 * (state[-1] ^ state[-1] >> 62) + number) % (1 << 64))
    while True:
        joined = state[-312] >> 31 << 31 | state[-311] % (1 << 31)
        state.append(bits := state[-156] ^ joined >> 1 ^ 0xB5026F5AA96619E9 * (joined & 1))
        bits ^= bits >> 29 & 0x5555555555555555
        bits ^= bits << 17 & 0x71D67FFFEDA60000
        bits ^= bits << 37 & 0xFFF7EEE000000000
        yield bits ^ bits >> 43
