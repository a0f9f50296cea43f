"""Every rank but the first: it sleeps until rank 0 passes an order on, and shows a pulse while it works."""

from __future__ import annotations

import json
import time
from typing import NoReturn

from engine.cluster.link import Link, Parcel
from engine.cluster.member import DONE, ORDER, PULSE, STOP, Member
from engine.cluster.orders import Message
from engine.cluster.workshop import Workshop
from engine.core.task import now

# MPI waits by spinning, so an idle rank polls instead, and ever more seldom.
_SHORTEST_NAP = 0.0005
_LONGEST_NAP = 0.01
_NAP_PER_IDLE_SECOND = 0.01


class Follower(Member):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._workshop = Workshop(self)
        self._order: Message | None = None
        self._stopped = False

    def serve(self) -> NoReturn:
        while True:
            fault = self._workshop.carry_out(self._next_order())
            self._order = None
            self._link.send(0, DONE, json.dumps([self._workshop.nodes, fault]).encode())

    def _next_order(self) -> Message:
        idle_since = now()
        while not self._order:
            time.sleep(min(_SHORTEST_NAP + _NAP_PER_IDLE_SECOND * (now() - idle_since), _LONGEST_NAP))
            self.drain()
        return self._order

    def _take(self, parcel: Parcel) -> None:
        # MPI keeps the order of one sender's messages, so a stop is always for the last order.
        self._stopped = parcel.tag == STOP
        if parcel.tag == ORDER:
            self._order = json.loads(parcel.data)

    def _attend(self) -> None:
        if self._stopped and self._workshop.search:
            self._workshop.search.stop()

    def _pulse(self) -> None:
        if self._order:
            self._link.send(0, PULSE, b"%d" % self._workshop.nodes)
