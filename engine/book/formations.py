"""The built-in book: well-known formations, each as one side's moves, so that it holds whatever the other plays."""

from __future__ import annotations

import random
from typing import NamedTuple

from cython_ext import Color, Move, Position
from engine.book.choice import flipped_move

STYLES = ("any", "static", "ranging", "none")


class Formation(NamedTuple):
    style: str
    weight: int
    steps: str
    """Black's moves, each after the letter of its piece."""
    against_ranging: bool = False


_MINO = "K5i4h K4h3h K3h2h S3i3h"
# If the silver has come first, the king goes round it.
_ROUND_THE_SILVER = {"K4h3h": "K4h3i", "K3h2h": "K3i2h"}
_BOAT = "P7g7f P2g2f S3i4h K5i6h K6h7h G4i5h P5g5f P2f2e"
FORMATIONS = {
    "Yagura": Formation(
        "static", 6, "P7g7f S7i6h S6h7g P2g2f G6i7h S3i4h P5g5f G4i5h K5i6i P6g6f G5h6g B8h7i P2f2e B7i6h K6i7i K7i8h"
    ),
    "Snow Roof": Formation("static", 4, "P7g7f P2g2f P6g6f G6i7h S7i6h S6h6g S3i4h P2f2e B8h7g K5i6i G4i5h P5g5f"),
    "Central House": Formation("static", 6, "P2g2f P2f2e G6i7h S3i3h P9g9f P7g7f K5i5h P3g3f"),
    "Left Mino": Formation("static", 4, "P2g2f P7g7f S3i4h P2f2e S7i7h G4i5h K5i6h B8h7g K6h7i P5g5f K7i8h"),
    "Boat": Formation("static", 1, f"{_BOAT} S7i6h P9g9f P3g3f", against_ranging=True),
    "Static Rook Anaguma": Formation(
        "static", 2, f"{_BOAT} S4h5g B8h7g K7h8h P6g6f G5h6g L9i9h K8h9i S7i8h G6i7i", against_ranging=True
    ),
    "Fourth File Rook": Formation("ranging", 1, f"P7g7f P6g6f R2h6h S7i7h B8h7g {_MINO} G6i5h P1g1f S7h6g"),
    "Third File Rook": Formation("ranging", 1, f"P7g7f P6g6f R2h7h B8h7g S7i6h {_MINO} G6i5h P1g1f"),
    "Central Rook": Formation("ranging", 1, f"P7g7f P5g5f R2h5h B8h7g {_MINO} S7i6h P1g1f"),
    "Bishop Exchange Fourth File Rook": Formation("ranging", 1, f"P7g7f R2h6h S7i8h {_MINO} S8h7g G6i5h P1g1f"),
}
_SWINGS = ("R2h6h", "R2h7h", "R2h5h")
# They come first once the opponent's rook pawn is on 8e. Then P6g6f closes the diagonal, so that the guard stays.
_GUARDS_OF_THE_EIGHTH_FILE = ("B8h7g", "S8h7g")
_SHARE_OF_RANGING_ROOKS = 1 / 6

_LAST_PLY = 48
# Recaptures and other forced moves. With more, the game has become another than this formation's.
_MOST_OTHER_MOVES = 4
_START = Position().key


def is_opening(position: Position) -> bool:
    """Is it early in a game whose moves are known from the usual start?"""
    if len(position.moves) >= _LAST_PLY:
        return False
    start = position.copy()
    for _ in position.moves:
        start.pop()
    return start.key == _START


def style_of_the_game(position: Position, style: str, seed: int) -> str:
    """For `any` the seed decides, unless the side to move has shown its style already."""
    if style != "any":
        return style
    played = _played(position)
    if _has_swung(played):
        return "ranging"
    return "ranging" if "2g2f" not in played and random.Random(seed).random() < _SHARE_OF_RANGING_ROOKS else "static"


def next_steps(position: Position, style: str, seed: int) -> list[Move]:
    """The legal moves that the side to move's formation still lacks, in its order. None during a fight."""
    if not is_opening(position) or _is_under_attack(position):
        return []
    played, style = _played(position), style_of_the_game(position, style, seed)
    steps = _choose(position, style, played, random.Random(f"{seed} formation")).steps.split()
    if "3i3h" in played and "4h3h" not in played:
        steps = [_ROUND_THE_SILVER.get(step, step) for step in steps]
    if len(played - {step[1:] for step in steps}) > _MOST_OTHER_MOVES:
        return []
    if not _has_swung(played):
        steps = _up_to_the_swing(steps)
    # With both diagonals open, a Central Rook answers the rook pawn by the swing itself, as in the Gokigen.
    swings_first = "5g5f" in played and _enemy_at(position, "3d") == "P" and not _has_swung(played)
    if style == "ranging" and _enemy_at(position, "8e") == "P" and not swings_first:
        answer = _GUARDS_OF_THE_EIGHTH_FILE if _has_swung(played) else (*_GUARDS_OF_THE_EIGHTH_FILE, "P6g6f")
        steps = [*dict.fromkeys((*answer, *steps))]
    lacking = (step for step in steps if step[1:] not in played and not _meets_a_pawn(position, step))
    moves = ((step[0], Move(_for_mover(position, step[1:]))) for step in lacking)
    return [move for piece, move in moves if position.is_legal(move) and position.moved_piece(move).upper() == piece]


def _for_mover(position: Position, squares: str) -> str:
    """A move or a square, from Black's view to that of the side to move, or back."""
    return flipped_move(squares) if position.turn == Color.WHITE else squares


def _played(position: Position) -> set[str]:
    return {_for_mover(position, str(move)) for move in position.moves[position.turn :: 2]}


def _has_swung(played: set[str]) -> bool:
    """An Opposing Rook counts too, which a game that is taken over may have."""
    return any(swing[1:] in played for swing in (*_SWINGS, "R2h8h"))


def _enemy_at(position: Position, square: str) -> str | None:
    """The kind of the opponent's piece on a square as Black sees it."""
    piece = position.piece_at(_for_mover(position, square))
    return piece.upper() if piece and piece.isupper() == (position.turn == Color.WHITE) else None


def _is_under_attack(position: Position) -> bool:
    return any(_enemy_at(position, file + rank) for file in "123456789" for rank in "fghi")


def _meets_a_pawn(position: Position, step: str) -> bool:
    """Such a step starts a fight, whose cost a short search may miss."""
    file, rank = step[-2], step[-1]
    return _enemy_at(position, file + chr(ord(rank) - 1)) == "P"


def _up_to_the_swing(steps: list[str]) -> list[str]:
    """The castle waits, as it would bar the rook's way. If the rook cannot have its own file, another will do."""
    for number, step in enumerate(steps):
        if step in _SWINGS:
            return [*dict.fromkeys((*steps[: number + 1], *_SWINGS))]
    return steps


def _choose(position: Position, style: str, played: set[str], rng: random.Random) -> Formation:
    """The one that fits the moves so far best. Among equals the seed decides, and alike on every move."""
    lots = {formation: rng.expovariate(formation.weight) for formation in FORMATIONS.values()}
    faces_ranging = any(_enemy_at(position, file + "b") == "R" for file in "2345")
    open_to_it = (
        formation for formation in lots if formation.style == style and (faces_ranging or not formation.against_ranging)
    )

    def fit(formation: Formation) -> tuple[int, bool, float]:
        made = sum(step[1:] in played for step in formation.steps.split())
        return made, formation.against_ranging, -lots[formation]

    return max(open_to_it, key=fit)
