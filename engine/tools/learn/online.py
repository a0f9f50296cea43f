"""Training that never ends: a learning rate that falls slowly, and a moving average of the weights to play with."""

from __future__ import annotations

import copy
import random
from collections.abc import Callable, Iterator
from pathlib import Path

import torch

from cython_ext import Evaluation
from cython_ext.nnue.files import read_weights
from cython_ext.nnue.network import Network
from engine.tools.learning.dataset import Batch, Dataset
from engine.tools.learning.hyperparameters import Hyperparameters
from engine.tools.learning.model import Model
from engine.tools.learning.records import DataError, Warn
from engine.tools.learning.trainer import Trainer

SETTINGS = Hyperparameters(learning_rate=0.0003, weight_decay=0.3)
AVERAGED_STEPS = 1000
"""The average (Polyak and Juditsky, 1992) cancels the steps' noise, as the decay of the rate does in `train`."""

_STEPS_PER_AVERAGING = 8
_WARM_UP_STEPS = 50
_ANNEALING_RATE = 1.75  # times that of the rounds
_FINE_TUNING_RATE = 0.1  # times that of SETTINGS
_FALLING_SHARE = 2 / 3  # of a pass


def _batches(trainer: Trainer, dataset: Dataset) -> Iterator[tuple[Batch, float]]:
    return trainer.batches(dataset, held_out=False, seed=random.getrandbits(31))


def _step(trainer: Trainer, batch: Batch, steps: int, rate_share: float) -> float:
    # The last batch may be tiny, and Adam would take a whole step on it.
    share = rate_share * min(1, steps / _WARM_UP_STEPS) * len(batch.chances) / SETTINGS.batch_size
    return trainer.step(batch, share).item()


def _falling(done: float) -> float:
    return min(1, (1 - done) / _FALLING_SHARE)


class OnlineTrainer:
    def __init__(self, best: Path, checkpoint: Path, device: str, on_error: Warn) -> None:
        """Goes on from the checkpoint, or else from `best`."""
        weights = read_weights(best)
        self._checkpoint, self._run, self._steps, self._device = checkpoint, ["learn", weights[0]], 0, device
        self._trainer = Trainer(SETTINGS._replace(width=weights[0]), device)
        self._trainer.model.inherit(*weights)
        self._average = copy.deepcopy(self._trainer.model)
        try:
            if saved := self._trainer.resume(checkpoint, self._run):
                self._average.load_state_dict(saved["average"])
                self._steps = saved["steps"]
        except DataError as error:
            on_error(f"{error}; training goes on from {best.name}")

    def train(self, dataset: Dataset, on_step: Callable[[], object], rate_share: float) -> float | None:
        """One pass, and a checkpoint. Returns the mean loss, if there was anything to learn."""
        total, count = 0.0, 0
        for batch, _ in _batches(self._trainer, dataset):
            self._steps += 1
            total += _step(self._trainer, batch, self._steps, rate_share) * len(batch.chances)
            count += len(batch.chances)
            # The first steps all count, so that even a tiny round makes a new candidate.
            if self._steps % _STEPS_PER_AVERAGING == 0 or self._steps < _STEPS_PER_AVERAGING:
                self._update_average()
            on_step()
        self._save()
        return total / count if count else None

    def anneal(self, dataset: Dataset, on_step: Callable[[], object], rate_share: float) -> None:
        """One pass over many games, at a rate that falls to 0. Its end replaces the average."""
        model = self._trainer.model
        model.load_state_dict(self._average.state_dict())
        for batch, done in _batches(self._trainer, dataset):
            self._steps += 1
            _step(self._trainer, batch, self._steps, _ANNEALING_RATE * rate_share * _falling(done))
            on_step()
        self._average.load_state_dict(model.state_dict())
        self._save()

    def fine_tuned(self, full: Dataset, on_step: Callable[[], object]) -> Model:
        """A copy of the average, with the values of careful play. Full games are few, so few weights learn them."""
        trainer = Trainer(SETTINGS._replace(width=self._average.width), self._device)
        trainer.model.load_state_dict(self._average.state_dict())
        trainer.model.requires_grad_(False).by_kind.requires_grad_()
        for steps, (batch, done) in enumerate(_batches(trainer, full), 1):
            _step(trainer, batch, steps, _FINE_TUNING_RATE * _falling(done))
            on_step()
        return trainer.model

    def _save(self) -> None:
        self._trainer.save(self._checkpoint, self._run, average=self._average.state_dict(), steps=self._steps)

    @torch.no_grad()
    def _update_average(self) -> None:
        # A young average is a short one, or it would stay near the first network.
        weight = min(1, _STEPS_PER_AVERAGING / min(AVERAGED_STEPS, self._steps / 3))
        for mean, part in zip(self._average.parameters(), self._trainer.model.parameters(), strict=True):
            mean.lerp_(part, weight)

    def latest(self) -> Evaluation:
        """The average as it is now."""
        return Network(*self._average.integers())
