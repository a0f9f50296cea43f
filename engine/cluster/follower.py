"""Every rank but the first: it sleeps until rank 0 passes a command on, and sends heartbeats while it works."""

from __future__ import annotations

import json
import os
import time
from typing import NoReturn

from engine.cluster.communicator import COMMAND, DONE, HEARTBEAT, STOP, RankCommunicator
from engine.cluster.protocol import Message
from engine.cluster.rank_engine import RankEngine
from engine.cluster.transport import Envelope, MpiTransport
from engine.core.clock import now, time_suspended

# MPI waits by spinning, so an idle rank polls instead, and ever more seldom.
_SHORTEST_POLL_SECONDS = 0.0005
_LONGEST_POLL_SECONDS = 0.01
_BACK_OFF = 0.01
_ORPHAN_SECONDS = 10.0
_ORPHAN_SECONDS_PER_RANK = 0.05


class Follower(RankCommunicator):
    def __init__(self, transport: MpiTransport) -> None:
        super().__init__(transport)
        self._engine = RankEngine(self)
        self._command: Message | None = None
        self._stopped = False
        self._last_heard = self._last_watch = now()

    def serve(self) -> NoReturn:
        while True:
            fault = self._engine.execute(self._next_command())
            self._command = None
            self._transport.send(0, DONE, json.dumps([self._engine.nodes, fault]).encode())

    def _next_command(self) -> Message:
        idle_since = now()
        while not self._command:
            time.sleep(min(_SHORTEST_POLL_SECONDS + _BACK_OFF * (now() - idle_since), _LONGEST_POLL_SECONDS))
            self.drain()
        return self._command

    def _on_control(self, envelope: Envelope) -> None:
        self._last_heard = now()
        # One sender's messages never overtake each other, so a stop is always for the last command.
        if envelope.tag != HEARTBEAT:
            self._stopped = envelope.tag == STOP
        if envelope.tag == COMMAND:
            self._command = json.loads(envelope.data)

    def _on_poll(self) -> None:
        if self._stopped and self._engine.search:
            self._engine.search.stop()

    def _on_heartbeat(self) -> None:
        if self._command:
            self._transport.send(0, HEARTBEAT, b"%d" % self._engine.nodes)
        # Behind a link that is cut, no launcher could end this rank.
        self._last_heard, self._last_watch = self._last_heard + time_suspended(self._last_watch), now()
        if now() - self._last_heard > _ORPHAN_SECONDS + _ORPHAN_SECONDS_PER_RANK * self.ranks:
            os._exit(1)
