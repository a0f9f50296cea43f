"""A win by checks and threats of mate, with the fewest threats and then the fewest plies. `_threats.pxd` searches."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cython_ext import Move
from searchers.dfpn._composed import Verdict
from searchers.dfpn._line import played
from searchers.dfpn._prover import LONGEST_HISSHI, LONGEST_MATE, NO_THREATS, UNLIMITED_THREATS, Prover, Undecided

_FIRST_NODES = 20_000
_SHARE_WITHOUT_LIMIT = 4


class Win(NamedTuple):
    threats: int
    plies: int
    move: Move


def fewest_threats(prover: Prover, most: int | None) -> Win | None:
    """With `NO_THREATS` for a mate. Raises Undecided.

    One more threat is allowed each time that the last number has failed. That alone would never end where there is no
    win, so a search without a limit gets a share of the nodes.
    """
    threats, nodes, may_fail = NO_THREATS, _FIRST_NODES, most is None
    while True:
        try:
            if win := _win(prover, threats, nodes):
                return win
        except Undecided:
            if prover.is_out_of_time():
                raise
            nodes *= 2
        else:
            if threats == most and not prover.cut_short:
                return None
            if threats in (most, UNLIMITED_THREATS - 1):
                raise Undecided
            threats += 1
        with contextlib.suppress(Undecided):
            if may_fail and threats > 2:
                if not (_win(prover, UNLIMITED_THREATS, nodes // _SHARE_WITHOUT_LIMIT) or prover.cut_short):
                    return None
                may_fail = False


def _win(prover: Prover, threats: int, nodes: int | None = None) -> Win | None:
    # An answer to a check is free, so with none to spare it alone can threaten.
    if threats == 0 and not prover.in_check():
        return None
    longest = LONGEST_MATE - prover.ply if threats == NO_THREATS else LONGEST_HISSHI
    proof = prover.prove(longest, threats, nodes)
    return proof and Win(threats, 0 if threats == NO_THREATS else proof[1], proof[0])


def hisshi_lines(prover: Prover, win: Win) -> Iterator[tuple[Move, ...]]:
    """The line as far as it has been read. The last one ends with the last threat. Raises Undecided."""
    yield (win.move,)
    line, seen, win = tuple[Move, ...](), set[int](), _quickest(prover, win)
    while True:
        seen.add(prover.key)
        was_in_check = prover.in_check()
        prover.push(win.move)
        yield (line := (*line, win.move))
        if prover.in_check():
            win = win._replace(plies=win.plies - 2)
        elif not was_in_check:
            win = win._replace(threats=win.threats - 1, plies=win.plies - 2)
        if not (hardest := _hardest_defence(prover, win, seen)):
            return
        defence, win = hardest
        prover.push(defence)
        line += (defence,)


def _quickest(prover: Prover, win: Win) -> Win:
    for plies in range(2 * win.threats, win.plies, 2):
        if proof := prover.prove(plies, win.threats):
            return win._replace(plies=proof[1], move=proof[0])
    return win


def _hardest_defence(prover: Prover, rest: Win, seen: set[int]) -> tuple[Move, Win] | None:
    """That which needs the most threats, and then the most plies, up to `rest`. None after the last threat."""
    is_check, hardest = prover.in_check(), None
    if not (is_check or rest.threats):
        return None
    for defence in sorted(prover.defences(), key=lambda move: _gives_check(prover, move)):
        with played(prover, defence):
            if prover.key in seen:
                continue
            if hardest and prover.prove(hardest[1].plies, hardest[1].threats):
                continue
            wins = (_win(prover, threats) for threats in range(NO_THREATS, rest.threats + 1))
            reply = next(filter(None, wins), None)
            if reply and reply.threats > (NO_THREATS if is_check else 0):
                reply = _quickest(prover, reply)
                if not hardest or reply[:2] > hardest[1][:2]:
                    hardest = defence, reply
        if hardest and hardest[1][:2] >= rest[:2]:
            break
    return hardest


def judge_threats(prover: Prover, solution: Sequence[Move]) -> Verdict:
    """It holds if after each of its attacking moves every defence loses, with the threats that are left.

    Raises Undecided.
    """
    threats = 0
    for ply in reversed(range(1, len(solution) + 1, 2)):
        with played(prover, *solution[:ply]):
            for defence in prover.defences():
                with played(prover, defence):
                    if not any(_win(prover, most) for most in range(NO_THREATS, threats + 1)):
                        return Verdict(False, f"after move {ply} the defender has {defence}")
            threats += not prover.in_check()
    return Verdict(True)


def _gives_check(prover: Prover, move: Move) -> bool:
    with played(prover, move):
        return prover.in_check()
