"""The commands for people at a terminal, which are no part of USI."""

from __future__ import annotations

from collections.abc import Sequence

from cython_ext import Position
from engine.system.paths import CHECKOUT, KODACHI
from engine.usi.writer import Writer

HELP = """\
usi, isready, usinewgame, stop, ponderhit, gameover, quit
setoption name NAME value VALUE        `usi` lists the options
position startpos|sfen SFEN [moves MOVE...]
go [btime MS] [wtime MS] [byoyomi MS] [binc MS] [winc MS] [movestogo N] [ponder]
go [movetime MS] [depth N] [nodes N] [infinite] [searchmoves MOVE...]
go mate MS|infinite [nodes N]          solve the position as a mate problem
go perft N                             count the positions N plies ahead
d                                      show the board and its SFEN
moves                                  list the legal moves
eval                                   the evaluator's score for the side to move
bench [ARGUMENT...]                    measure speed; see `bench --help`
help                                   this list""".splitlines()

_DEEPEST_PERFT = 64
# `Position.perft` cannot be interrupted. At this depth it takes milliseconds.
_PERFT_CHUNK = 3


class Perft:
    def __init__(self, position: Position, depth: int, writer: Writer) -> None:
        if depth > _DEEPEST_PERFT:
            raise ValueError(f"perft goes to depth {_DEEPEST_PERFT} at most")
        self._board = Position(position.sfen())
        self._depth = depth
        self._writer = writer
        self._stopped = False

    def stop(self) -> None:
        self._stopped = True

    def run(self) -> None:
        total = 0 if self._depth else 1
        try:
            for move in self._board.legal_moves() if self._depth else ():
                self._board.push(move)
                count = self._count(self._depth - 1)
                self._board.pop()
                total += count
                self._writer.send(f"{move}: {count}")
        except InterruptedError:
            self._writer.send("info string perft was stopped")
        else:
            self._writer.send(f"Nodes searched: {total}")

    def _count(self, depth: int) -> int:
        if depth and self._stopped:
            raise InterruptedError
        if depth <= _PERFT_CHUNK:
            return self._board.perft(depth)
        total = 0
        for move in self._board.legal_moves():
            self._board.push(move)
            total += self._count(depth - 1)
            self._board.pop()
        return total


class Bench:
    """`kodachi bench` in a process of its own, so that it leaves this engine's table and options alone."""

    def __init__(self, arguments: Sequence[str], writer: Writer) -> None:
        import subprocess

        self._writer = writer
        self._process = subprocess.Popen(
            [*KODACHI, "bench", *arguments],
            cwd=CHECKOUT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def stop(self) -> None:
        self._process.terminate()

    def run(self) -> None:
        with self._process as process:
            for line in process.stdout or ():
                self._writer.send(line.decode("utf-8", "replace").rstrip())
