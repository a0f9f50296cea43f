"""Factorisation: features that are alike share part of their weights, so that a rare one learns from the common ones.

Each feature belongs to a broad kind and to a narrower region. The loops follow the numbers in docs/formats.md.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import product

_SIDES, _PIECES, _NINE = range(2), range(14), range(9)
_MOST_IN_HAND = (18, 4, 4, 4, 2, 2, 4)
_CONTROLS = range(24)
_LEAST_ATTACKERS = 4


def _kinds_and_regions() -> Iterator[tuple[Hashable, Hashable]]:
    for side in _SIDES:
        for piece, _, rank in product(_PIECES, _NINE, _NINE):
            yield ("on the board", side, piece), rank
        for piece, most in enumerate(_MOST_IN_HAND):
            yield from ((("in hand", side, piece), min(held, 3)) for held in range(most))
    for side, piece, file, rank in product(_SIDES, _PIECES, _NINE, _NINE):
        yield ("near the king", side, piece), (abs(file - 4), rank)
    for side, piece, _, control in product(_SIDES, _PIECES, range(3), _CONTROLS):
        yield ("attacked", side, piece), control
    for file, rank, occupant, control in product(range(5), range(6), range(3), _CONTROLS):
        yield ("king zone", occupant, control // _LEAST_ATTACKERS), (abs(file - 2), rank)
    for side, piece, moves, _ in product(_SIDES, range(4), range(10), range(4)):
        yield ("mobility", side, piece), moves
    for flights, checks in product(range(4), range(64)):
        yield ("king danger", checks), flights > 0


def _numbered(keys: Sequence[Hashable], order: Sequence[Hashable]) -> list[int]:
    numbers = {key: number for number, key in enumerate(dict.fromkeys(order))}
    return [numbers[key] for key in keys]


def factors() -> tuple[list[int], list[int]]:
    """The number of each feature's kind, and of its region. Checkpoints rely on both."""
    names, places = zip(*_kinds_and_regions(), strict=True)
    kinds = _numbered(names, names)
    regions = list(zip(kinds, places, strict=True))
    return kinds, _numbered(regions, sorted(regions))
