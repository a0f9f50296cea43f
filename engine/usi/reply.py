"""USI's promise about every `go`: exactly one `bestmove`, held back during `ponder` and `infinite`."""

from __future__ import annotations

from collections.abc import Sequence

from engine.core.task import NEVER, Steps, Task
from engine.usi.parsing import Go
from engine.usi.writer import Writer


class Reply(Task):
    """A task that ends with `_answer`."""

    is_search = True

    def __init__(self, steps: Steps, go: Go, writer: Writer) -> None:
        super().__init__(steps)
        self._go = go
        self._writer = writer
        self._pondering = "ponder" in go.words

    def quit(self) -> None:
        self.stop()

    def ponderhit(self, clocks: Go, moment: float) -> None:
        """The opponent has played the move that we pondered on, and our clock runs from `moment`."""
        self._pondering = False

    def wind_up(self) -> None:
        if self._held:
            self.stop()

    @property
    def _held(self) -> bool:
        return not self.stopped and (self._pondering or "infinite" in self._go.words)

    def _answer(self, answer: str, info: Sequence[str]) -> Steps:
        if self._held:
            self._writer.send(*info)
        while self._held:
            yield NEVER
        # In one write, because some clients read the score from the line just before `bestmove`.
        self._writer.send(*info, f"bestmove {answer}")


class Resignation(Reply):
    """The reply after a rejected `position`. A move from the board before it could be illegal in the GUI's game."""

    def __init__(self, go: Go, writer: Writer) -> None:
        if go.fault:
            writer.error(go.fault)
        super().__init__(self._answer("resign", ["info string the last position was rejected"]), go, writer)
