"""A book that is read whole, and so may be in any order."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from engine.book.syntax import BookError, BookMove, Key, content, is_move, parse_entries, parse_key, starts_position


class InMemoryBook:
    def __init__(self, lines: Iterable[bytes], on_warning: Callable[[str], object]) -> None:
        # Plain bytes, which the garbage collector does not have to walk in mid-move.
        self._moves: dict[bytes, bytearray] = {}
        moves = bytearray()
        broken = []
        for number, line in enumerate(map(content, lines), 1):
            if is_move(line):
                moves += line + b"\n"
            elif key := parse_key(line):
                moves = self._moves.setdefault(b" ".join(key), bytearray())
            elif line:
                broken.append(number)
                if starts_position(line):
                    moves = bytearray()
        if not self._moves:
            raise BookError("holds no position")
        if broken:
            others = f", and {len(broken) - 1} more after it" if broken[1:] else ""
            on_warning(f"has a broken line {broken[0]}{others}; the rest is used")

    def entries(self, key: Key) -> list[BookMove]:
        return parse_entries(bytes(self._moves.get(b" ".join(key), b"")).splitlines())
