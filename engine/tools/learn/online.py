"""Training that never ends: a learning rate that falls slowly, and a moving average of the weights to play with."""

from __future__ import annotations

import copy
import random
from collections.abc import Callable
from pathlib import Path

import torch

from cython_ext import Evaluation
from cython_ext.nnue.files import read_weights
from cython_ext.nnue.network import Network
from engine.tools.learning.dataset import Dataset
from engine.tools.learning.hyperparameters import Hyperparameters
from engine.tools.learning.records import DataError, Warn
from engine.tools.learning.trainer import Trainer, export

SETTINGS = Hyperparameters(learning_rate=0.0003, weight_decay=0.3)
AVERAGED_STEPS = 1000
"""The average (Polyak and Juditsky, 1992) cancels the steps' noise, as the decay of the rate does in `train`."""

_STEPS_PER_AVERAGING = 8
_WARM_UP_STEPS = 50


class OnlineTrainer:
    def __init__(self, best: Path, checkpoint: Path, device: str, on_error: Warn) -> None:
        """Goes on from the checkpoint, or else from `best`."""
        weights = read_weights(best)
        self._checkpoint, self._run, self._steps = checkpoint, ["learn", weights[0]], 0
        self._trainer = Trainer(SETTINGS._replace(width=weights[0]), device)
        self._trainer.model.inherit(*weights)
        self._average = copy.deepcopy(self._trainer.model)
        try:
            if saved := self._trainer.resume(checkpoint, self._run):
                self._average.load_state_dict(saved["average"])
                self._steps = saved["steps"]
        except DataError as error:
            on_error(f"{error}; training goes on from {best.name}")

    def train(self, dataset: Dataset, on_step: Callable[[], object], rate_share: float = 1) -> float | None:
        """One pass, and then a checkpoint. Returns the mean loss, if there was anything to learn."""
        total, count = 0.0, 0
        for batch, _ in self._trainer.batches(dataset, held_out=False, seed=random.getrandbits(31)):
            self._steps += 1
            size = len(batch.chances)
            # The last batch may be tiny, and Adam would take a whole step on it.
            share = rate_share * min(1, self._steps / _WARM_UP_STEPS) * size / SETTINGS.batch_size
            total += self._trainer.step(batch, share).item() * size
            count += size
            # The first steps all count, so that even a tiny round makes a new candidate.
            if self._steps % _STEPS_PER_AVERAGING == 0 or self._steps < _STEPS_PER_AVERAGING:
                self._update_average()
            on_step()
        self._trainer.save(self._checkpoint, self._run, average=self._average.state_dict(), steps=self._steps)
        return total / count if count else None

    @torch.no_grad()
    def _update_average(self) -> None:
        # A young average is a short one, or it would stay near the first network.
        weight = min(1, _STEPS_PER_AVERAGING / min(AVERAGED_STEPS, self._steps / 3))
        for mean, part in zip(self._average.parameters(), self._trainer.model.parameters(), strict=True):
            mean.lerp_(part, weight)

    def latest(self) -> Evaluation:
        """The weights as they are now, not averaged."""
        return Network(*self._trainer.model.integers())

    def export(self, network: Path, dataset: Dataset) -> None:
        export(self._average, network, dataset)
