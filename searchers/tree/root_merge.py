"""Root parallelisation: every tree has its own statistics for the root moves, and they are merged."""

from __future__ import annotations

import struct
from collections.abc import Sequence

from searchers.communicator import Communicator
from searchers.tree.reading import EdgeStats

_PACKED_STATS = struct.Struct("<qf?h")
_MESSAGES_PER_POLL = 64


def merged(stats: Sequence[EdgeStats]) -> EdgeStats:
    """One root move's statistics from every tree: a proof holds for all, and visits add up."""
    if len(stats) == 1:
        return stats[0]
    visits = sum(each.visits for each in stats)
    for each in stats:
        if each.proof is not None:
            return each._replace(visits=visits)
    return EdgeStats(visits, sum(each.value * each.visits for each in stats) / visits if visits else 0.5, None)


class RootMerger:
    """Brings each rank's latest root statistics to rank 0. The search calls `merge`, and another thread `exchange`."""

    def __init__(self, communicator: Communicator) -> None:
        self._communicator = communicator
        self._unsent: list[Sequence[EdgeStats]] = []
        self._latest_by_rank: dict[bytes, bytes] = {}

    def merge(self, own: Sequence[EdgeStats]) -> Sequence[EdgeStats]:
        """Returns them merged with those that have come from other ranks."""
        if self._communicator.rank:
            self._unsent.append(own)
        others = map(_unpack, list(self._latest_by_rank.values()))
        return [merged(stats) for stats in zip(own, *others, strict=True)]

    def exchange(self) -> None:
        communicator = self._communicator
        while self._unsent:
            communicator.send([(0, communicator.rank.to_bytes(4, "little") + _pack(self._unsent.pop(0)))])
        for message in communicator.receive(_MESSAGES_PER_POLL):
            self._latest_by_rank[message[:4]] = message[4:]


def _pack(stats: Sequence[EdgeStats]) -> bytes:
    return b"".join(_PACKED_STATS.pack(visits, value, proof is not None, proof or 0) for visits, value, proof in stats)


def _unpack(data: bytes) -> list[EdgeStats]:
    rows = _PACKED_STATS.iter_unpack(data)
    return [EdgeStats(visits, value, score if proven else None) for visits, value, proven, score in rows]
