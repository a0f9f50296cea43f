"""How self-play games begin: part of a well-known formation or nothing, and then a few random moves."""

from __future__ import annotations

import random
import struct

from cython_ext import Position
from cython_ext.notation import parse_move
from engine.tools.learning._play import UNSCORED, Player, random_opening

FORMATIONS = {
    "Yagura": "7g7f 8c8d 7i6h 3c3d 6h7g 7a6b 2g2f 3a4b 2f2e 4b3c 3i4h 4a3b 6i7h 5a4a 5i6i 5c5d 5g5f 6a5b 4i5h 4c4d "
    "6g6f 5b4c 5h6g 2b3a 8h7i 7c7d 3g3f 3a6d 4h3g 4a3a 7i6h 3a2b 6i7i 8d8e 7i8h",
    "Bishop Exchange": "7g7f 8c8d 2g2f 4a3b 6i7h 8d8e 8h7g 3c3d 7i8h 2b7g+ 8h7g 3a2b 3i3h 7a6b 4g4f 6c6d 3h4g 6b6c "
    "5i6h 5a4b 3g3f 7c7d 2f2e 2b3c 2i3g 8a7c 4i4h 6a6b 2h2i 8b8a 4g5f 6c5d",
    "Double Wing": "2g2f 8c8d 2f2e 8d8e 6i7h 4a3b 3i3h 7a7b 9g9f 9c9d 2e2d 2c2d 2h2d P*2c 2d2f 8e8f 8g8f 8b8f P*8g "
    "8f8d 7g7f 3c3d 5i5h 5a5b",
    "Side Pawn": "7g7f 3c3d 2g2f 8c8d 2f2e 8d8e 6i7h 4a3b 2e2d 2c2d 2h2d 8e8f 8g8f 8b8f 2d3d 2b3c 3d3f 8f8d 3f2f 3a2b "
    "P*8g 5a5b 5i5h 7a7b",
    "Snow Roof": "7g7f 3c3d 2g2f 4c4d 2f2e 2b3c 3i4h 3a3b 6i7h 3b4c 7i6h 4a3b 6g6f 8c8d 6h6g 7a6b 5i6i 5c5d 4i5h 6b5c "
    "4g4f 5a4a 4h4g 6a5b",
    "Left Mino": "7g7f 8c8d 7i6h 3c3d 6h7g 7a6b 2g2f 6c6d 2f2e 6b6c 6i7h 3a3b 3i4h 7c7d 5g5f 5a4b 5i6i 8a7c 4i5h 4b3a "
    "8h7i 8d8e 6g6f 6a5b",
    "Bishop Exchange Fourth File Rook": "7g7f 3c3d 2g2f 8b4b 5i6h 2b8h+ 7i8h 5a6b 6h7h 3a2b 3i4h 6b7b 2f2e 2b3c 8h7g "
    "7b8b 4i5h 7a7b 9g9f 9c9d 4g4f 4b2b",
    "Central Rook": "7g7f 3c3d 2g2f 5c5d 2f2e 8b5b 3i4h 5d5e 5i6h 2b3c 3g3f 5a6b 4h3g 6b7b 3g4f 3a4b 6h7h 7b8b 4i5h "
    "7a7b 7i6h 4b5c",
    "Fourth File Rook": "7g7f 3c3d 6g6f 8c8d 2h6h 7a6b 5i4h 5a4b 4h3h 4b3b 7i7h 5c5d 3h2h 6a5b 3i3h 8d8e 8h7g 1c1d "
    "1g1f 3a4b 6i5h 7c7d 4g4f 4b5c",
    "Third File Rook": "7g7f 8c8d 2h7h 8d8e 8h7g 3c3d 6g6f 7a6b 5i4h 5a4b 4h3h 4b3b 3h2h 5c5d 3i3h 6a5b 7i6h 1c1d "
    "1g1f 3a4b 6i5h 7c7d",
    "Opposing Rook": "7g7f 3c3d 2g2f 4c4d 2f2e 2b3c 3i4h 8b2b 5i6h 3a4b 6h7h 5a6b 5g5f 6b7b 4i5h 7b8b 7i6h 7a7b 9g9f "
    "9c9d 3g3f 4b4c",
    "Static Rook Anaguma": "7g7f 3c3d 2g2f 4c4d 3i4h 8b4b 5i6h 5a6b 6h7h 6b7b 5g5f 3a3b 4h5g 7b8b 2f2e 2b3c 8h7g 7a7b "
    "7h8h 4a5b 9i9h 3b4c 8h9i 6c6d 7i8h 7c7d 6i7i 8a7c",
    "Double Anaguma": "7g7f 3c3d 6g6f 8c8d 2h6h 7a6b 5i4h 5a4b 4h3h 4b3b 3h2h 5c5d 7i7h 8d8e 8h7g 6b5c 1i1h 2b3c 2h1i "
    "3b2b 3i2h 1a1b 4i3i 2b1a 6i5h 3a2b 7h6g 4a3a",
}
LEVEL_SCORE = 200
"""An opening is level if the search scores it within this."""

_LINES = [b"".join(struct.pack("<Hh", parse_move(m), UNSCORED) for m in line.split()) for line in FORMATIONS.values()]
_FORMATION_SHARE = 0.7
# An evaluation may find no opening level.
_TRIES = 20


def uneven_opening(start: Position, plies: int, judge: Player, rng: random.Random) -> bytes:
    """That many random moves, whatever they do to the score."""
    return random_opening(start, b"", plies, judge, rng.getrandbits(64))[0]


def level_opening(start: Position, judge: Player, rng: random.Random) -> bytes:
    """Moves from `start`, the usual position, to one that `judge` finds level."""
    for _ in range(_TRIES):
        line, plies = b"", rng.randint(4, 20)
        if rng.random() < _FORMATION_SHARE:
            line, plies = rng.choice(_LINES), rng.randint(3, 8)
            line = line[: 4 * rng.randint(8, len(line) // 4)]
        opening, score = random_opening(start, line, plies, judge, rng.getrandbits(64))
        if abs(score) <= LEVEL_SCORE:
            break
    return opening
