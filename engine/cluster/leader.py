"""Rank 0: it takes the engine's orders, passes them on, and watches the pulse of the other ranks."""

from __future__ import annotations

import json
import os
import threading
import time
from queue import Queue
from typing import BinaryIO, NoReturn

from engine.cluster import orders
from engine.cluster.link import Link, Parcel
from engine.cluster.member import DONE, ORDER, STOP, Member
from engine.cluster.orders import Message
from engine.cluster.workshop import Workshop
from engine.core.task import NEVER, now
from searchers import Line

# The move waits this long for the others' last node counts.
_LAST_COUNT_SECONDS = 0.003
_NAP_SECONDS = 0.0002
# Ranks that share a core take turns.
_PATIENCE_A_RANK = 0.02
_MOST_EXTRA_PATIENCE = 5.0


class Leader(Member):
    def __init__(self, link: Link, from_engine: BinaryIO, to_engine: BinaryIO) -> None:
        super().__init__(link)
        self._workshop = Workshop(self, self._note)
        self._to_engine = to_engine
        self._inbox: Queue[Message] = Queue()
        self._lines: tuple[Line, ...] = ()
        self._lines_said: tuple[Line, ...] = ()
        self._nodes: dict[int, int] = {}
        self._heard: dict[int, float] = {}
        """When each rank that is still at work last showed a pulse."""
        self._patience = NEVER
        threading.Thread(target=self._listen, args=(from_engine,), daemon=True).start()

    def serve(self) -> NoReturn:
        self._say(idle=True)
        while True:
            # Anything else was meant for a search that has ended.
            if (order := self._inbox.get())["do"] in ("set up", "search"):
                self._lead(order)

    def _listen(self, from_engine: BinaryIO) -> None:
        for message in filter(None, map(orders.decode, from_engine)):
            self._inbox.put(message)
        # The engine has gone. A launcher ends the whole job when one rank leaves like this.
        os._exit(1)

    def _lead(self, order: Message) -> None:
        workshop = self._workshop
        self._patience = order["patience"] + min(_PATIENCE_A_RANK * self.ranks, _MOST_EXTRA_PATIENCE)
        self._nodes, self._heard = {}, dict.fromkeys(range(1, self.ranks), now())
        self._lines = self._lines_said = ()
        self._tell_all(ORDER, json.dumps(order).encode())
        if fault := workshop.carry_out(order):
            self._say(fault=fault)
        if workshop.search and workshop.move:
            self._tell_all(STOP, b"")
            self._await_others(now() + _LAST_COUNT_SECONDS)
            self._lines = workshop.search.lines_for(workshop.move)
            self._say_progress(move=str(workshop.move))
        self._await_others(NEVER)
        self._say(idle=True)

    def _tell_all(self, tag: int, data: bytes) -> None:
        for rank in self._heard:
            self._link.send(rank, tag, data)

    def _await_others(self, deadline: float) -> None:
        while self._heard and now() < deadline:
            time.sleep(_NAP_SECONDS)
            self.drain()

    def _take(self, parcel: Parcel) -> None:
        self._heard[parcel.source] = now()
        if parcel.tag == DONE:
            del self._heard[parcel.source]
            self._nodes[parcel.source], fault = json.loads(parcel.data)
            if fault:
                self._say(fault=fault)
        else:
            self._nodes[parcel.source] = int(parcel.data)

    def _attend(self) -> None:
        while self._inbox.queue and (search := self._workshop.search):
            message = self._inbox.get()
            if message["do"] == "stop":
                search.stop()
            else:
                search.set_clock(*message["clock"])

    def _pulse(self) -> None:
        self._say_progress()
        for rank, heard in self._heard.items():
            if now() - heard > self._patience:
                self._say(fault=f"rank {rank} has stalled")
                return

    def _note(self, lines: tuple[Line, ...]) -> None:
        self._lines = lines

    def _say_progress(self, **more: object) -> None:
        lines, said, self._lines_said = self._lines, self._lines_said, self._lines
        news = orders.pack_lines(lines) if lines is not said else []
        self._say(nodes=self._workshop.nodes + sum(self._nodes.values()), lines=news, **more)

    def _say(self, **message: object) -> None:
        self._to_engine.write(orders.encode(message))
        self._to_engine.flush()
