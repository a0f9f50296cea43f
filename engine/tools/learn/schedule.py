"""When to test, how fast to learn, and when to search deeper.

It all follows from the log, so a restart changes nothing.
"""

from __future__ import annotations

import math

from engine.tools.learn.folder import FIRST_NODES
from engine.tools.learn.log import PROMOTED, REJECTED, Log, Run
from engine.tools.learning import gate

LEAST_TO_ANNEAL = 16_000_000
"""Positions in the window. Annealing is untested on fewer, which it may overfit."""

ANNEALED_PER_FINE_TUNED = 10  # positions

_ANNEALED_A_SECOND = 10_000
_PROMOTIONS_PER_ANCHOR = 3
_MOST_NODES = 10_000
_QUICK_GAMES_FOR_A_FULL_ONE = 5
_FAILURES_IN_A_STALL = 3
_SHORTEST_STALL = 40 * 60
_SECONDS_AT_THE_FULL_RATE = 45 * 60


def next_gate_at(log: Log, least_seconds: float) -> float:
    """In core-seconds of the last run."""
    tests = log.runs[-1].tests
    return (tests[-1].core_seconds if tests else 0) + _wait(log, least_seconds)


def _wait(log: Log, least_seconds: float) -> float:
    """Gains slow as the hours add up, so the wait for a gate grows, to five times the least."""
    return max(least_seconds, min(log.core_seconds / 16, 5 * least_seconds))


def positions_to_anneal_on(log: Log, least_seconds: float) -> int:
    """They take under a tenth of the time between gates."""
    return int(_ANNEALED_A_SECOND * _wait(log, least_seconds))


def rate_share(log: Log) -> float:
    """Of the learning rate. At a constant one, the network would forget old games as fast as it learns new ones."""
    return math.sqrt(_SECONDS_AT_THE_FULL_RATE / max(log.core_seconds, _SECONDS_AT_THE_FULL_RATE))


def is_anchor_due(run: Run) -> bool:
    promotions = sum(test.verdict == PROMOTED for test in run.tests)
    return promotions % _PROMOTIONS_PER_ANCHOR == 0 and bool(run.tests) and run.tests[-1].verdict == PROMOTED


def self_play_nodes(nodes: int) -> int:
    """Of a line that has reached `nodes`. The positions of one game err alike, so many quick games teach the most."""
    return max(FIRST_NODES, nodes // _QUICK_GAMES_FOR_A_FULL_ONE)


def deeper(nodes: int) -> int:
    return min(2 * max(nodes, gate.NODES), _MOST_NODES)


def needs_deeper_search(log: Log) -> bool:
    """Has a third of all the work so far promoted nothing? Then this depth has little left to teach."""
    run = log.runs[-1]
    failures = sum(test.verdict == REJECTED and test.core_seconds > run.stalled_since for test in run.tests)
    is_long = run.core_seconds - run.stalled_since >= max(_SHORTEST_STALL, log.core_seconds / 3)
    return failures >= _FAILURES_IN_A_STALL and is_long and run.nodes < _MOST_NODES
