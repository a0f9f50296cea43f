"""Root-parallel search: every tree has its own figures for the root moves, and they are merged like votes."""

from __future__ import annotations

import struct
from collections.abc import Sequence

from searchers.communicator import Communicator
from searchers.tree._reading import Figures

_VOTE = struct.Struct("<qf?h")
_BALLOTS_A_VISIT = 64


def merged(figures: Sequence[Figures]) -> Figures:
    """One root move's figures from every tree: a proof holds for all, and visits are votes."""
    if len(figures) == 1:
        return figures[0]
    visits = sum(each.visits for each in figures)
    for each in figures:
        if each.proof is not None:
            return each._replace(visits=visits)
    return Figures(visits, sum(each.value * each.visits for each in figures) / visits if visits else 0.5, None)


class BallotBox:
    """Brings each rank's latest figures to rank 0. The search calls `cast`, and another thread `exchange`."""

    def __init__(self, communicator: Communicator) -> None:
        self._communicator = communicator
        self._unsent: list[Sequence[Figures]] = []
        self._ballots: dict[bytes, bytes] = {}

    def cast(self, votes: Sequence[Figures]) -> Sequence[Figures]:
        """Returns them merged with those of the ranks that have been heard."""
        if self._communicator.rank:
            self._unsent.append(votes)
        others = [
            [Figures(visits, value, score if proven else None) for visits, value, proven, score in _VOTE.iter_unpack(b)]
            for b in list(self._ballots.values())
        ]
        return [merged(figures) for figures in zip(votes, *others, strict=True)]

    def exchange(self) -> None:
        communicator = self._communicator
        while self._unsent:
            votes = (_VOTE.pack(v.visits, v.value, v.proof is not None, v.proof or 0) for v in self._unsent.pop(0))
            communicator.send([(0, communicator.rank.to_bytes(4, "little") + b"".join(votes))])
        for letter in communicator.receive(_BALLOTS_A_VISIT):
            self._ballots[letter[:4]] = letter[4:]
