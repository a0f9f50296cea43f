"""Small books in the binary formats. cshogi gives the keys and the codes of moves, so that none is the reader's own."""

import struct

import cshogi
import numpy as np

from cython_ext import Position

# The moves that lead to a position, and its moves with their scores and counts.
LINES = {
    "": {"7g7f": (50, 3), "2g2f": (40, 1)},
    "7g7f": {"3c3d": (-30, 1)},
    "7g7f 3c3d": {"8h2b+": (10, 1)},
    "7g7f 3c3d 8h2b+": {"3a2b": (0, 1)},
    "7g7f 3c3d 8h2b+ 3a2b": {"B*4e": (-20, 2)},
}


def positions(lines):
    for line in lines:
        position = Position()
        for move in line.split():
            position.push(move)
        yield position


def _boards(lines):
    return [(cshogi.Board(each.sfen()), moves) for each, moves in zip(positions(lines), lines.values(), strict=True)]


def apery(lines):
    records = [
        (board.book_key(), cshogi.move16(board.move_from_usi(move)), count, score)
        for board, moves in _boards(lines)
        for move, (score, count) in moves.items()
    ]
    return b"".join(struct.pack("<QHHi", *record) for record in sorted(records))


def ybb(lines, depth=20):
    index, body = [], b""
    for board, moves in sorted(_boards(lines), key=lambda each: _packed(each[0])):
        index.append(struct.pack("<32sQHH", _packed(board), len(body), board.move_number, len(moves)))
        for move, (score, _) in moves.items():
            body += struct.pack("<HhH", cshogi.move16_to_psv(cshogi.move16(board.move_from_usi(move))), score, depth)
    return struct.pack("<16sQQ", b"YANE-BINBOOK-V1", len(index), 1) + b"".join(index) + body


def _packed(board):
    board.to_psfen(packed := np.zeros(32, np.uint8))
    return packed.tobytes()


def sbk(lines):
    ids, book = {line: number for number, line in enumerate(lines)}, _field(1, b"an author")
    for line, moves in lines.items():
        state = _field(1, ids[line]) + (b"" if line else _field(7, Position().sfen().encode()))
        for move, (_, count) in moves.items():
            origin = " PLNSGBR".index(move[0]) << 24 if "*" in move else _square(move[:2])
            code = origin | _square(move[2:4]) << 8 | ("+" in move) << 19
            next_id = ids.get(f"{line} {move}".strip(), (1 << 64) - 1)
            state += _field(9, _field(1, code) + _field(3, count) + _field(4, next_id))
        book += _field(3, state)
    return book


def _square(text):
    return int(text[0]) << 4 | " abcdefghi".index(text[1])


def _field(number, value):
    if isinstance(value, bytes):
        return _varint(number << 3 | 2) + _varint(len(value)) + value
    return _varint(number << 3) + _varint(value)


def _varint(value):
    return bytes([value & 127 | 128]) + _varint(value >> 7) if value > 127 else bytes([value])


WRITERS = (apery, ybb, sbk)
