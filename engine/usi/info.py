"""The Engine's options, progress and results, as USI lines."""

from __future__ import annotations

from collections.abc import Iterable

from engine.core.results import MateResult, Progress, Result, Statistics
from searchers import Check, Combo, Filename, Line, Option, Spin

_NO_MATE = {"none": "nomate", "timeout": "timeout"}


def option_line(option: Option) -> str:
    if isinstance(option, Check):
        kind = f"check default {str(option.default).lower()}"
    elif isinstance(option, Spin):
        kind = f"spin default {option.default} min {option.minimum} max {option.maximum}"
    elif isinstance(option, Combo):
        # The default leads, because XBoard can take the first choice for it.
        choices = sorted(option.choices, key=lambda choice: choice != option.default)
        kind = f"combo default {option.default} var {' var '.join(choices)}"
    else:
        default = " ".join(str(option.default).split()) or "<empty>"
        kind = f"{'filename' if isinstance(option, Filename) else 'string'} default {default}"
    return f"option name {option.name} type {kind}"


def progress_lines(progress: Progress) -> list[str]:
    return _info_lines(progress.lines, progress.statistics) or [f"info {_statistics(progress.statistics)}"]


def bestmove_lines(result: Result) -> list[str]:
    move = result.move or ("win" if result.declares else "resign")
    ponder = f" ponder {result.ponder}" if result.ponder else ""
    return [*_info_lines(result.lines, result.statistics), f"bestmove {move}{ponder}"]


def checkmate_lines(result: MateResult) -> list[str]:
    info = progress_lines(Progress(result.lines, result.statistics)) if result.statistics.seconds else []
    if result.moves:
        info.insert(
            0, f"info string mate in {len(result.moves)}, {'' if result.is_shortest else 'not '}proven shortest"
        )
    return [*info, f"checkmate {' '.join(map(str, result.moves)) or _NO_MATE[result.status]}"]


def _info_lines(lines: Iterable[Line], statistics: Statistics) -> list[str]:
    return [_info_line(line, rank, statistics) for rank, line in enumerate(lines, 1)]


def _info_line(line: Line, rank: int, statistics: Statistics) -> str:
    score = f"cp {line.score:d}" if line.mate is None else f"mate {line.mate:d}"
    if line.bound in ("upper", "lower"):
        score += f" {line.bound}bound"
    pv = f" pv {' '.join(map(str, line.pv))}" if line.pv else ""
    depths = f"depth {line.depth:d} seldepth {max(line.depth, line.seldepth):d}"
    return f"info {depths} multipv {rank} score {score} {_statistics(statistics)}{pv}"


def _statistics(statistics: Statistics) -> str:
    seconds, nodes, hashfull = statistics
    return f"time {int(seconds * 1000)} nodes {nodes} nps {int(nodes / max(seconds, 0.001))} hashfull {hashfull}"
