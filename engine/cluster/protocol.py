"""What the engine and rank 0 say to each other, a line of JSON at a time, through the pipes of `mpiexec`."""

from __future__ import annotations

import contextlib
import json
import random
import sys
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import engine
from cython_ext import EnteringKingRule, Evaluation, Move, Position, Rules
from cython_ext.evaluator import name_of
from engine.core.evaluation_faults import is_plug_in
from engine.system.paths import CHECKOUT
from searchers import Line
from searchers.policy import files as policy

Message = dict[str, Any]

# MPI writes its own messages into the same pipe.
_MARK = b"kodachi-rank "
_SAMPLE_PLIES = 60


def encode(message: Message) -> bytes:
    return _MARK + json.dumps(message).encode("ascii") + b"\n"


def decode(line: bytes) -> Message | None:
    with contextlib.suppress(ValueError):
        return dict(json.loads(line.partition(_MARK)[2]))
    return None


def pack_position(position: Position) -> list[Any]:
    """With the game so far, for repetitions."""
    start, moves = position.copy(), position.moves
    for _ in moves:
        start.pop()
    return [start.sfen(), " ".join(map(str, moves)), *position.rules]


def unpack_position(sfen: str, moves: str, entering_king: int, max_moves: int) -> Position:
    position = Position(sfen, Rules(EnteringKingRule(entering_king), max_moves))
    for move in moves.split():
        position.push(move)
    return position


def pack_lines(lines: Iterable[Line]) -> list[Any]:
    return [[" ".join(map(str, line.pv)), *line[1:]] for line in lines]


def unpack_lines(lines: Iterable[Any]) -> list[Line]:
    return [Line(tuple(map(Move, pv.split())), *rest) for pv, *rest in lines]


@cache
def version() -> str:
    """Two checkouts with one version number may still pack their messages differently."""
    checksum = 0
    for package in ("cython_ext", "searchers", "engine/cluster"):
        for path in sorted((CHECKOUT / package).rglob("*")):
            if path.suffix in (".py", ".pyx", ".pxd", ".h"):
                checksum = zlib.crc32(path.read_bytes(), checksum)
    return f"{engine.__version__} ({checksum:08x})"


def policy_fingerprint() -> int:
    """0 for a missing file. The file's own checksum is left out: with it, all whole files would give one value."""
    return zlib.crc32(policy.SHIPPED.read_bytes()[:-4]) if policy.SHIPPED.is_file() else 0


def fingerprint(evaluation: Evaluation) -> int:
    """Of the scores along one random game. It tells what is loaded, whatever has since become of the file.

    A plug-in's scores may be random, and its code may hang, so that is known by its name and its Python source.
    """
    if is_plug_in(evaluation):
        source = Path(getattr(sys.modules.get(type(evaluation).__module__), "__file__", None) or "")
        lines = source.read_bytes().split() if source.suffix == ".py" and source.is_file() else []
        return zlib.crc32(b" ".join([name_of(evaluation).encode(), *lines]))
    position, rng, evaluator, checksum = Position(), random.Random(0), evaluation.evaluator(), 0
    while position.move_number <= _SAMPLE_PLIES and (moves := position.legal_moves()):
        position.push(moves[int(rng.random() * len(moves))])
        checksum = zlib.crc32(b"%d" % evaluator.raw(position), checksum)
    return checksum
