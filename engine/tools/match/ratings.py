"""Elo ratings, and the sequential probability ratio test (SPRT)."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.tools.match.results import Results, points_of
from engine.tools.match.schedule import Pairing
from searchers.score import CONFIDENCE_95, Score

_ELO_PER_LOGIT = 400 / math.log(10)
_PAIR_SCORES = (0, 0.25, 0.5, 0.75, 1)
_ERROR_RATE = 0.05


class Rating(NamedTuple):
    """Elo above the first player, give or take `margin`."""

    elo: float
    margin: float


def ratings(players: int, table: Mapping[Pairing, Score]) -> list[Rating]:
    """Maximum-likelihood ratings in the Bradley-Terry model, by Newton's method.

    On a ladder they are the sums of its steps, and their variances the sums of the steps' variances.
    """
    games, points = np.zeros((players, players)), np.zeros((players, players))
    for pairing, score in table.items():
        # A clean sweep would put the winner infinitely far ahead, so it counts one draw more.
        draws = score.draws + (score.share in (0, 1))
        games[pairing], points[pairing] = score.wins + score.losses + draws, score.wins + draws / 2
    strength = np.zeros(players)
    for _ in range(100):
        expected = 1 / (1 + np.exp(strength[None, :] - strength[:, None]))
        weights = games * expected * (1 - expected)
        covariance = np.linalg.inv((np.diag(weights.sum(axis=1)) - weights)[1:, 1:])
        step = covariance @ (points - games * expected).sum(axis=1)[1:]
        strength[1:] += step / max(1, np.abs(step).max())
    margins = [0, *(CONFIDENCE_95 * np.sqrt(np.diag(covariance)))]
    return [
        Rating(float(s * _ELO_PER_LOGIT), float(m * _ELO_PER_LOGIT)) for s, m in zip(strength, margins, strict=True)
    ]


class Sprt(NamedTuple):
    """Is the second player `elo0` above the first (H0), or `elo1` (H1)? Either answer is wrong 5% of the time."""

    elo0: float
    elo1: float

    @property
    def bound(self) -> float:
        return math.log((1 - _ERROR_RATE) / _ERROR_RATE)

    def llr(self, results: Results) -> float:
        """The log-likelihood ratio. The two games of an opening are not independent, so they count as one trial."""
        rounds = defaultdict(list)
        for game, summary in results.items():
            rounds[game.round].append(points_of(1, game, summary))
        return self.llr_of_pairs(Counter(sum(pair) / 2 for pair in rounds.values() if len(pair) == 2))

    def llr_of_pairs(self, pairs: Mapping[float, int]) -> float:
        """From pentanomial counts: how many game pairs gave the second player a mean of 0, 0.25, 0.5, 0.75 or 1."""
        # No outcome is impossible just because it has not happened yet.
        counts = {score: pairs.get(score, 0) + 0.001 for score in _PAIR_SCORES}
        return _log_likelihood(counts, self.elo1) - _log_likelihood(counts, self.elo0)

    def verdict(self, llr: float) -> str | None:
        return "H1" if llr >= self.bound else "H0" if llr <= -self.bound else None


def _log_likelihood(counts: Mapping[float, float], elo: float) -> float:
    """That of the maximum-likelihood distribution with the mean that `elo` predicts, less a constant.

    That distribution divides each frequency by 1 + theta * (score - mean), where theta is a Lagrange multiplier.
    """
    mean = 1 / (1 + 10 ** (-elo / 400))
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(45):
        theta = (low + high) / 2
        excess = sum(count * (score - mean) / (1 + theta * (score - mean)) for score, count in counts.items())
        low, high = (theta, high) if excess > 0 else (low, theta)
    return -sum(count * math.log1p(theta * (score - mean)) for score, count in counts.items())
