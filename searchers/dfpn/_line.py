"""From a proof to one line of play, in which the defender resists longest.

The table only bounds a mate's length, and a bound shrinks when a quicker mate turns up. So the evasion that looked
longest is followed to the end, and if another now looks longer, that one is followed too.
"""

from __future__ import annotations

import contextlib
import time
from collections.abc import Generator, Iterator
from typing import NamedTuple

from cython_ext import Move
from searchers.dfpn._prover import LONGEST_MATE, Prover, Undecided


class _Mate(NamedTuple):
    plies: int
    moves: tuple[Move, ...]  # a check and, unless it mates, the evasion
    rest: _Mate | None = None

    def line(self) -> tuple[Move, ...]:
        line: list[Move] = []
        mate: _Mate | None = self
        while mate:
            line += mate.moves
            mate = mate.rest
        return tuple(line)


def mating_lines(
    prover: Prover, *, seconds_to_shorten: float, plies: int = LONGEST_MATE
) -> Iterator[tuple[tuple[Move, ...], bool]]:
    """No line if there is no mate, or else the first found and better ones. Raises Undecided.

    With each comes whether it is proven to be the shortest.
    """
    if not prover.prove(plies):
        if prover.cut_short:
            raise Undecided
        return
    reader = _Reader(prover, exact=False)
    mate = reader.read(plies)
    yield mate.line(), mate.plies == 1
    prover.deadline = time.monotonic() + seconds_to_shorten
    with contextlib.suppress(Undecided):
        while mate.plies > 1 and prover.prove(mate.plies - 2):
            mate = reader.read(mate.plies - 2)
            yield mate.line(), False
        yield mate.line(), True
        yield _Reader(prover, exact=True).read(mate.plies).line(), True


@contextlib.contextmanager
def played(prover: Prover, *moves: Move) -> Iterator[None]:
    for move in moves:
        prover.push(move)
    try:
        yield
    finally:
        for _ in moves:
            prover.pop()


class _Reader:
    """With `exact`, the attacker takes the quickest way at every move."""

    def __init__(self, prover: Prover, *, exact: bool) -> None:
        self._prover = prover
        self._exact = exact
        self._mates: dict[int, _Mate] = {}

    def read(self, plies: int) -> _Mate:
        """A mate within `plies`, which has been proven. The list stands in for Python's stack, which is too short."""
        pending = [self._follow(plies)]
        while pending:
            if (bound := next(pending[-1], None)) is None:
                pending.pop()
            else:
                pending.append(self._follow(bound))
        return self._mates[self._prover.key]

    def _follow(self, plies: int) -> Generator[int, None, None]:
        """Notes a mate for the prover's position. It yields a bound to have the same done two plies further on."""
        prover, key = self._prover, self._prover.key
        if key in self._mates and self._mates[key].plies <= plies:
            return
        check, plies = self._check(plies)
        prover.push(check)
        bounds = {evasion: self._bound_after(evasion, plies - 2) for evasion in prover.defences()}
        followed: dict[Move, _Mate] = {}
        while bounds and (evasion := max(bounds, key=lambda move: (bounds[move], move in followed))) not in followed:
            prover.push(evasion)
            yield bounds[evasion]
            followed[evasion] = self._mates[prover.key]
            bounds[evasion] = followed[evasion].plies
            prover.pop()
        prover.pop()
        mate = _Mate(bounds[evasion] + 2, (check, evasion), followed[evasion]) if bounds else _Mate(1, (check,))
        # A line that has come back here has noted a shorter one.
        if key not in self._mates or mate.plies < self._mates[key].plies:
            self._mates[key] = mate

    def _check(self, plies: int) -> tuple[Move, int]:
        proof = self._prover.prove(1) or self._prove_again(plies)
        while self._exact and proof[1] > 1 and (quicker := self._prover.prove(proof[1] - 2)):
            proof = quicker
        return proof

    def _bound_after(self, evasion: Move, plies: int) -> int:
        self._prover.push(evasion)
        bound = self._prover.known_mate(plies) or self._prove_again(plies)[1]
        self._prover.pop()
        return bound

    def _prove_again(self, plies: int) -> tuple[Move, int]:
        """This is one probe, unless a full table has dropped the proof."""
        if proof := self._prover.prove(plies):
            return proof
        raise Undecided
