"""A rank's messages: it keeps the control messages, and is the Communicator that gives its searcher the rest."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from engine.cluster.transport import Envelope, MpiTransport
from engine.core.clock import now

COMMAND, STOP, HEARTBEAT, DONE, _FIRST_SEARCH_TAG = range(5)
_SEARCH_TAGS = 1024
# Rank 0 gets a heartbeat from each of the others, and should spend little of its time on that.
_LEAST_HEARTBEAT_SECONDS = 0.02
_HEARTBEAT_SECONDS_PER_RANK = 0.0002


def heartbeat_seconds(ranks: int) -> float:
    return max(_LEAST_HEARTBEAT_SECONDS, _HEARTBEAT_SECONDS_PER_RANK * ranks)


class RankCommunicator:
    """A searcher's message is tagged with the number of its command. A late one is dropped, and an early one kept."""

    def __init__(self, transport: MpiTransport) -> None:
        self.rank, self.ranks = transport.rank, transport.ranks
        self._heartbeat_seconds = heartbeat_seconds(transport.ranks)
        self._transport = transport
        self._commands_begun = 0
        self._messages: deque[bytes] = deque()
        self._early_messages: deque[bytes] = deque()
        self._next_heartbeat = 0.0

    def begin_command(self) -> None:
        """No command is sent until all ranks have finished the last, so none is ever more than one ahead."""
        self._commands_begun += 1
        self._messages, self._early_messages = self._early_messages, deque()
        self._next_heartbeat = now() + self._heartbeat_seconds

    def send(self, messages: Iterable[tuple[int, bytes | bytearray]]) -> None:
        for rank, message in messages:
            self._transport.send(rank, self._tag(0), message)

    def receive(self, most: int) -> list[bytes]:
        messages = self._messages
        while len(messages) < most and (envelope := self._transport.poll()):
            if envelope.tag == self._tag(0):
                messages.append(envelope.data)
            elif envelope.tag == self._tag(1):
                self._early_messages.append(envelope.data)
            elif envelope.tag < _FIRST_SEARCH_TAG:
                self._on_control(envelope)
        self._on_poll()
        if now() >= self._next_heartbeat:
            self._next_heartbeat = now() + self._heartbeat_seconds
            self._on_heartbeat()
        return [messages.popleft() for _ in range(min(most, len(messages)))] if messages else []

    def drain(self) -> None:
        """For a rank that is not searching: it handles the control messages, and drops the rest."""
        while self.receive(_SEARCH_TAGS):
            pass

    def _tag(self, commands_ahead: int) -> int:
        return _FIRST_SEARCH_TAG + (self._commands_begun + commands_ahead) % _SEARCH_TAGS

    def _on_control(self, envelope: Envelope) -> None:
        """Called for each message that is not a searcher's."""

    def _on_poll(self) -> None:
        """Called at every `receive`."""

    def _on_heartbeat(self) -> None:
        """Called when a heartbeat is due."""
