"""The time control of a match, and the clock of one game."""

from __future__ import annotations

from typing import NamedTuple

from cython_ext import Color


class TimeControl(NamedTuple):
    """Times are in milliseconds, and 0 is none. `grace` is how late a move may be."""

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
            words.append(f"btime {self._left[Color.BLACK]} wtime {self._left[Color.WHITE]} {extra}")
        limits = {"movetime": tc.movetime, "nodes": tc.nodes, "depth": tc.depth}
        return " ".join(words + [f"{name} {limit}" for name, limit in limits.items() if limit])

    def timeout_ms(self, side: Color) -> int:
        """The time after which a move has lost the game."""
        tc = self._tc
        return self._left[side] + tc.byoyomi + tc.increment + tc.movetime + tc.grace

    def charge(self, side: Color, spent: int) -> None:
        self._left[side] = max(0, self._left[side] + self._tc.increment - spent)
