"""`info` lines."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from cython_ext import Move, Position
from searchers import Line

_LONGEST_PV = 256


class Effort(NamedTuple):
    """What a search has spent so far."""

    seconds: float
    nodes: int
    hashfull: int

    def __str__(self) -> str:
        nps = int(self.nodes / max(self.seconds, 0.001))
        return f"time {int(self.seconds * 1000)} nodes {self.nodes} nps {nps} hashfull {self.hashfull}"


def playable(position: Position, lines: Iterable[Line]) -> list[Line]:
    """A plug-in may report anything. Each line is cut at its first illegal move, and dropped if none is left."""
    sfen = position.sfen()
    trimmed = (line._replace(pv=_legal_prefix(Position(sfen), line.pv)) for line in lines)
    return [line for line in trimmed if line.pv]


def info_lines(lines: Iterable[Line], effort: Effort) -> list[str]:
    return [_info_line(line, rank, effort) for rank, line in enumerate(lines, 1)]


def _info_line(line: Line, rank: int, effort: Effort) -> str:
    score = f"cp {line.score:d}" if line.mate is None else f"mate {line.mate:d}"
    if line.bound in ("upper", "lower"):
        score += f" {line.bound}bound"
    pv = f" pv {' '.join(map(str, line.pv))}" if line.pv else ""
    seldepth = max(line.depth, line.seldepth)
    return f"info depth {line.depth:d} seldepth {seldepth:d} multipv {rank} score {score} {effort}{pv}"


def _legal_prefix(board: Position, pv: tuple[Move, ...]) -> tuple[Move, ...]:
    for move in pv[:_LONGEST_PV]:
        if not board.is_legal(move):
            break
        board.push(move)
    return tuple(board.moves)
