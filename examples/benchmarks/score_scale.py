"""Fits the scores in a match's records to its results. On the scale that GUIs assume, the answer is 600."""

from __future__ import annotations

import argparse
import math
import random
import re
from collections.abc import Sequence
from pathlib import Path

from cython_ext import Color
from engine.records import Record, read_records

_LARGEST_SCORE = 3000
_CANDIDATES = range(100, 1500, 5)
_RESAMPLINGS = 200


def losses(record: Record) -> list[float]:
    """The game's log loss for each candidate scale. The comments give Black's score."""
    result = {Color.BLACK: 1, Color.WHITE: 0, None: 0.5}[record.main_line.winner]
    comments = " ".join(comment for step in record.main_line.steps for comment in step.comments)
    scores = [score for score in map(int, re.findall(r"評価値=(-?\d+)", comments)) if abs(score) < _LARGEST_SCORE]
    return [sum(math.log1p(math.exp(s / scale)) - result * s / scale for s in scores) for scale in _CANDIDATES]


def best_scale(games: Sequence[Sequence[float]]) -> int:
    return min(zip(map(sum, zip(*games, strict=True)), _CANDIDATES, strict=True))[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the --out of a `kodachi match`")
    games = [losses(read_records(path)[0]) for path in parser.parse_args().folder.glob("*.kif*")]
    # The positions of one game are not independent, so whole games are resampled.
    fits = sorted(best_scale(random.choices(games, k=len(games))) for _ in range(_RESAMPLINGS))
    tail = _RESAMPLINGS // 40
    print(f"{len(games)} games: {best_scale(games)} for each unit of log odds (95%: {fits[tail]} to {fits[-tail - 1]})")


if __name__ == "__main__":
    main()
