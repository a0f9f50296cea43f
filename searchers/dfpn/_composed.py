"""A mate as a composer counts it, its cooks, and whether a recorded solution holds.

The prover's lengths leave futile interpositions out (`_futile.pxd`). The line itself has only moves that count.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cython_ext import Move
from searchers.dfpn._line import played
from searchers.dfpn._prover import LONGEST_MATE, Prover, Undecided

Moves = tuple[Move, ...]

# The line is read by recursion, and nothing longer is proven shortest in a usable time.
LONGEST_COMPOSED = 199
_FIRST_NODES = 10_000


class Cook(NamedTuple):
    """Another check that also mates, in place of the line's move at `ply`, which counts from 1."""

    ply: int
    move: Move


class Verdict(NamedTuple):
    """On a recorded solution."""

    holds: bool
    remark: str = ""


class _Ending(NamedTuple):
    moves: Moves
    left_in_hand: int


def composers_lines(prover: Prover, plies: int) -> Iterator[tuple[Moves, bool]]:
    """For a mate within `plies`: its line and then a neater one, each with whether it is proven shortest."""
    plies = _least_plies(prover, plies)
    for is_thorough in (False, True):
        ending = _Reader(prover, is_thorough).attack(plies)
        yield ending.moves, len(ending.moves) == plies
        if len(ending.moves) == plies and not ending.left_in_hand:
            return


def _least_plies(prover: Prover, plies: int) -> int:
    while plies > 1 and (proof := prover.prove(plies - 2)):
        plies = proof[1]
    return plies


class _Reader:
    """Every length that it is given is exact. A thorough one tries all equal moves, for an empty hand at the end."""

    def __init__(self, prover: Prover, is_thorough: bool) -> None:
        self._prover, self._is_thorough = prover, is_thorough
        self._endings: dict[int, _Ending] = {}

    def attack(self, plies: int) -> _Ending:
        prover = self._prover
        if prover.key not in self._endings:
            if not (proof := prover.prove(plies)):
                raise Undecided
            others = [check for check in prover.checks() if check != proof[0]]
            endings = []
            # At the last move, a mate that leaves the defender no move at all reads better.
            for check in [proof[0], *others] if plies == 1 or self._can_improve(plies) else [proof[0]]:
                with played(prover, check):
                    if prover.is_mated(plies - 1):
                        rest = self.defend(plies - 1)
                        rank = (len(rest.moves), rest.left_in_hand, plies == 1 and bool(prover.defences()))
                        endings.append((rank, rest._replace(moves=(check, *rest.moves))))
            self._endings[prover.key] = min(endings, key=lambda ranked: ranked[0])[1]
        return self._endings[prover.key]

    def defend(self, plies: int) -> _Ending:
        prover, endings = self._prover, list[_Ending]()
        for defence in self._longest_defences(plies) if plies else ():
            with played(prover, defence):
                rest = self.attack(_least_plies(prover, plies + 3))
            endings.append(rest._replace(moves=(defence, *rest.moves)))
            if not (rest.left_in_hand and self._can_improve(plies)):
                break
        mate = _Ending((), prover.pieces_in_hand())
        return min(endings, key=lambda ending: (-len(ending.moves), ending.left_in_hand), default=mate)

    def _longest_defences(self, plies: int) -> Iterator[Move]:
        """An interposition that is taken and never used still counts if it alone makes the mate this long."""
        prover, unused = self._prover, list[Move]()
        is_found = False
        for defence in prover.defences():
            with played(prover, defence):
                is_shorter = plies > 2 and prover.prove(plies - 3)
            if is_shorter or prover.is_futile(defence, plies - 2):
                continue
            if prover.is_futile(defence, plies):
                unused.append(defence)
            else:
                is_found = True
                yield defence
        yield from () if is_found else unused

    def _can_improve(self, plies: int) -> bool:
        return self._is_thorough and self._prover.pieces_in_hand() <= (plies + 1) // 2


def cooks(prover: Prover, line: Sequence[Move], found: list[Cook]) -> None:
    """Adds to `found` as it goes, and raises Undecided. One hard check does not take the time of the others."""
    waiting = list[Cook]()
    for ply in range(1, len(line) - 1, 2):
        with played(prover, *line[: ply - 1]):
            waiting += [Cook(ply, check) for check in prover.checks() if check != line[ply - 1]]
    nodes = _FIRST_NODES
    while waiting:
        for cook in waiting[:]:
            with played(prover, *line[: cook.ply - 1], cook.move):
                try:
                    is_cook = prover.is_mated(LONGEST_MATE - cook.ply, nodes)
                except Undecided:
                    if prover.is_out_of_time():
                        raise
                    continue
            waiting.remove(cook)
            found += [cook] * is_cook
        nodes *= 4


def judge_solution(prover: Prover, solution: Sequence[Move]) -> Verdict:
    """It holds if after each of its checks the defender is mated in the moves that are left. Raises Undecided."""
    if len(solution) % 2 == 0:
        return Verdict(False, "it ends with the defender's move")
    with played(prover, *solution):
        uses_all, remark = not prover.pieces_in_hand(), ""
    # The last move that fails is the one to blame.
    for ply in reversed(range(1, len(solution) + 1, 2)):
        with played(prover, *solution[:ply]):
            left = len(solution) - ply
            if not prover.in_check():
                return Verdict(False, f"move {ply} is no check")
            if prover.is_mated(left):
                continue
            if not left:
                return Verdict(False, "its last move is not mate")
            if not (prover.cut_short and prover.is_mated(LONGEST_MATE - ply)):
                return Verdict(False, f"after move {ply} the defender escapes")
            if not (uses_all and _is_longer_variation(prover, left + 2)):
                return Verdict(False, f"after move {ply} the defender can resist longer")
            remark = remark or f"a variation after move {ply} is two plies longer, but leaves a piece in hand"
    return Verdict(True, remark)


def _is_longer_variation(prover: Prover, plies: int) -> bool:
    """Composers allow a defence that lasts two plies longer if it leaves the attacker a piece (hencho)."""
    return plies < LONGEST_COMPOSED and prover.is_mated(plies) and _Reader(prover, True).defend(plies).left_in_hand > 0
