"""Simultaneous perturbation stochastic approximation (SPSA; Spall, 1992).

For each pair of games, every constant is moved a step up for one side and a step down for the other, at random. Then
all move a little toward the side that won. So each game tests all the constants at once.
"""

from __future__ import annotations

import math
import random
from collections.abc import Mapping
from typing import NamedTuple

from engine.tools.tune.constants import Constant


class Perturbation(NamedTuple):
    """`plus` and `minus` are the two sides' values, in the order of the constants."""

    steps: dict[str, float]
    plus: list[int]
    minus: list[int]


class Spsa:
    def __init__(self, constants: Mapping[str, Constant], rate: float, rng: random.Random) -> None:
        self.values = {name: float(constant.value) for name, constant in constants.items()}
        self._constants, self._rate, self._rng = constants, rate, rng

    def perturb(self) -> Perturbation:
        steps = {name: self._rng.choice((-1, 1)) * constant.step for name, constant in self._constants.items()}
        # Rounding is stochastic, so that a small constant can drift between whole numbers.
        centres = {name: value + self._rng.random() for name, value in self.values.items()}
        plus, minus = ([math.floor(centres[name] + sign * steps[name]) for name in steps] for sign in (1, -1))
        return Perturbation(steps, plus, minus)

    def update(self, perturbation: Perturbation, lead: int) -> None:
        """`lead` is the wins of `plus`, less its losses."""
        for name, step in perturbation.steps.items():
            self.values[name] += self._rate * lead * step
