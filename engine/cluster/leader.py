"""Rank 0: it takes the engine's commands, passes them on, and watches the heartbeats of the other ranks."""

from __future__ import annotations

import contextlib
import json
import os
import threading
import time
from queue import Empty, Queue
from typing import BinaryIO, NoReturn

from engine.cluster import protocol
from engine.cluster.communicator import COMMAND, DONE, HEARTBEAT, STOP, RankCommunicator
from engine.cluster.protocol import Message
from engine.cluster.rank_engine import RankEngine
from engine.cluster.transport import Envelope, MpiTransport
from engine.core.clock import NEVER, now, time_suspended
from searchers import Line
from searchers.search import SharedState

# The move waits this long for the others' last node counts.
_LAST_COUNT_SECONDS = 0.003
_POLL_SECONDS = 0.0002
# Ranks that share a core take turns.
_TIMEOUT_PER_RANK = 0.02
_MOST_EXTRA_TIMEOUT = 5.0
_OWN_HEARTBEAT_SECONDS = 2.0


class Leader(RankCommunicator):
    def __init__(self, transport: MpiTransport, from_engine: BinaryIO, to_engine: BinaryIO) -> None:
        super().__init__(transport)
        self._engine = RankEngine(self, self._note_lines)
        self._to_engine = to_engine
        self._inbox: Queue[Message] = Queue()
        self._lines: tuple[Line, ...] = ()
        self._lines_sent: tuple[Line, ...] = ()
        self._nodes: dict[int, int] = {}
        self._last_heartbeat: dict[int, float] = {}
        """When each rank that is still at work last sent a heartbeat."""
        self._timeout = NEVER
        self._last_watch = self._last_own_heartbeat = now()
        threading.Thread(target=self._listen, args=(from_engine,), daemon=True).start()

    def serve(self) -> NoReturn:
        self._reply(idle=True)
        while True:
            self._send_heartbeat()
            with contextlib.suppress(Empty):
                # Anything else was meant for a search that has ended.
                if (command := self._inbox.get(timeout=_OWN_HEARTBEAT_SECONDS))["do"] in ("set up", "search", "call"):
                    self._execute(command)

    def _listen(self, from_engine: BinaryIO) -> None:
        for message in filter(None, map(protocol.decode, from_engine)):
            self._inbox.put(message)
        # The engine has exited. A launcher ends the whole job when one rank leaves like this.
        os._exit(1)

    def _execute(self, command: Message) -> None:
        engine = self._engine
        self._timeout = command["timeout"] + min(_TIMEOUT_PER_RANK * self.ranks, _MOST_EXTRA_TIMEOUT)
        self._nodes, self._last_heartbeat = {}, dict.fromkeys(range(1, self.ranks), now())
        self._lines = self._lines_sent = ()
        self._last_watch = now()
        self._broadcast(COMMAND, json.dumps(command).encode())
        if fault := engine.execute(command):
            self._reply(fault=fault)
        if answer := engine.answer():
            self._broadcast(STOP, b"")
            self._await_others(now() + _LAST_COUNT_SECONDS)
            self._reply_progress(**answer)
        self._await_others(NEVER)
        self._reply(idle=True)

    def _broadcast(self, tag: int, data: bytes) -> None:
        for rank in self._last_heartbeat:
            self._transport.send(rank, tag, data)

    def _send_heartbeat(self) -> None:
        """The others end themselves if they miss it for long."""
        if now() - self._last_own_heartbeat >= _OWN_HEARTBEAT_SECONDS:
            self._last_own_heartbeat = now()
            for rank in range(1, self.ranks):
                self._transport.send(rank, HEARTBEAT, b"")

    def _await_others(self, deadline: float) -> None:
        while self._last_heartbeat and now() < deadline:
            time.sleep(_POLL_SECONDS)
            self.drain()

    def _on_control(self, envelope: Envelope) -> None:
        self._last_heartbeat[envelope.source] = now()
        if envelope.tag == DONE:
            del self._last_heartbeat[envelope.source]
            self._nodes[envelope.source], fault = json.loads(envelope.data)
            if fault:
                self._reply(fault=fault)
        else:
            self._nodes[envelope.source] = int(envelope.data)

    def _on_poll(self) -> None:
        while self._inbox.queue and (search := self._engine.search):
            message = self._inbox.get()
            if message["do"] == "stop":
                search.stop()
            elif isinstance(search, SharedState):
                search.set_clock(*message["clock"])

    def _on_heartbeat(self) -> None:
        self._send_heartbeat()
        self._reply_progress()
        # If this rank was suspended, so most likely were the others.
        excused, self._last_watch = time_suspended(self._last_watch), now()
        for rank, last in self._last_heartbeat.items():
            last = self._last_heartbeat[rank] = min(now(), last + excused)
            if now() - last > self._timeout:
                self._reply(fault=f"rank {rank} has stalled")
                return

    def _note_lines(self, lines: tuple[Line, ...]) -> None:
        self._lines = lines

    def _reply_progress(self, **more: object) -> None:
        lines, sent, self._lines_sent = self._lines, self._lines_sent, self._lines
        new_lines = protocol.pack_lines(lines) if lines is not sent else []
        self._reply(**{"nodes": self._engine.nodes + sum(self._nodes.values()), "lines": new_lines, **more})

    def _reply(self, **message: object) -> None:
        self._to_engine.write(protocol.encode(message))
        self._to_engine.flush()
