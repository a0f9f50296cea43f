"""The time control of a match, and the clock of one game."""

from __future__ import annotations

from typing import NamedTuple

from cython_ext import Color


class TimeControl(NamedTuple):
    """In milliseconds; 0 is none. `grace` is the overtime allowed: in all on a clock, or else a move."""

    time: int = 0
    byoyomi: int = 0
    increment: int = 0
    movetime: int = 0
    nodes: int = 0
    depth: int = 0
    grace: int = 0

    @property
    def has_clock(self) -> bool:
        return bool(self.time or self.byoyomi or self.increment)


class Clock:
    def __init__(self, time_control: TimeControl) -> None:
        self._tc = time_control
        self._left = [time_control.time, time_control.time]

    def go_arguments(self) -> str:
        tc, words = self._tc, []
        if tc.has_clock:
            extra = f"binc {tc.increment} winc {tc.increment}" if tc.increment else f"byoyomi {tc.byoyomi}"
            black, white = (max(0, left) for left in self._left)
            words.append(f"btime {black} wtime {white} {extra}")
        limits = {"movetime": tc.movetime, "nodes": tc.nodes, "depth": tc.depth}
        return " ".join(words + [f"{name} {limit}" for name, limit in limits.items() if limit])

    def timeout_ms(self, side: Color) -> int:
        """The time after which a move has lost the game."""
        tc = self._tc
        return self._left[side] + tc.byoyomi + tc.increment + tc.movetime + tc.grace

    def charge(self, side: Color, spent: int) -> None:
        """Overtime stays on the clock as a debt, which later increments or unused byoyomi pay off."""
        if self._tc.has_clock:
            left = self._left[side] + self._tc.increment - spent
            self._left[side] = left if left >= 0 else min(0, left + self._tc.byoyomi)
