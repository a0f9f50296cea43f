"""What every rank does with its messages, and the Post that its searcher sees."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from engine.cluster.link import Link, Parcel
from engine.core.task import now

ORDER, STOP, PULSE, DONE, _FIRST_LETTER = range(5)
_LETTER_TAGS = 1024
# Rank 0 hears a pulse from each of the others, and should spend little of its time on that.
_LEAST_PULSE_SECONDS = 0.02
_PULSE_SECONDS_A_RANK = 0.0002


class Member:
    """A letter's tag is the number of its order. A late one is dropped, and one that has outrun its order is kept."""

    def __init__(self, link: Link) -> None:
        self.rank, self.ranks = link.rank, link.ranks
        self.pulse_seconds = max(_LEAST_PULSE_SECONDS, _PULSE_SECONDS_A_RANK * link.ranks)
        self._link = link
        self._orders_begun = 0
        self._letters: deque[bytes] = deque()
        self._early_letters: deque[bytes] = deque()
        self._next_pulse = 0.0

    def begin_order(self) -> None:
        """No order is given until all ranks have finished the last, so none is ever more than one ahead."""
        self._orders_begun += 1
        self._letters, self._early_letters = self._early_letters, deque()
        self._next_pulse = now() + self.pulse_seconds

    def send(self, letters: Iterable[tuple[int, bytes | bytearray]]) -> None:
        for rank, letter in letters:
            self._link.send(rank, self._tag(0), letter)

    def receive(self, most: int) -> list[bytes]:
        letters = self._letters
        while len(letters) < most and (parcel := self._link.poll()):
            if parcel.tag == self._tag(0):
                letters.append(parcel.data)
            elif parcel.tag == self._tag(1):
                self._early_letters.append(parcel.data)
            elif parcel.tag < _FIRST_LETTER:
                self._take(parcel)
        self._attend()
        if now() >= self._next_pulse:
            self._next_pulse = now() + self.pulse_seconds
            self._pulse()
        return [letters.popleft() for _ in range(min(most, len(letters)))] if letters else []

    def drain(self) -> None:
        """For a rank that has no search to hand its letters to."""
        while self.receive(_LETTER_TAGS):
            pass

    def _tag(self, orders_ahead: int) -> int:
        return _FIRST_LETTER + (self._orders_begun + orders_ahead) % _LETTER_TAGS

    def _take(self, parcel: Parcel) -> None:
        """A message that is no letter."""

    def _attend(self) -> None:
        """Called at every look at the messages."""

    def _pulse(self) -> None:
        """Called every `pulse_seconds`."""
