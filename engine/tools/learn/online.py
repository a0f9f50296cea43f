"""Training that never ends: a learning rate that falls slowly, and a moving average of the weights to play with."""

from __future__ import annotations

import copy
import heapq
import random
from collections.abc import Callable, Iterator
from itertools import chain
from operator import itemgetter
from pathlib import Path

import torch

from cython_ext import Evaluation
from cython_ext.nnue.files import read_weights
from cython_ext.nnue.network import Network
from engine.tools.learning.dataset import Batch, Dataset
from engine.tools.learning.hyperparameters import Hyperparameters
from engine.tools.learning.records import DataError, Warn
from engine.tools.learning.trainer import Offsets, Trainer, export

SETTINGS = Hyperparameters(learning_rate=0.0003, weight_decay=0.3)
AVERAGED_STEPS = 1000
"""The average (Polyak and Juditsky, 1992) cancels the steps' noise, as the decay of the rate does in `train`."""

# Quick games teach the values of careless play. Their own offsets to these few parameters take up the difference.
_OFFSET_PARAMETERS = ("by_kind", "by_region", "output")
_STEPS_PER_AVERAGING = 8
_WARM_UP_STEPS = 50
# Annealing starts at this many times the rounds' rate, which falls over that share of the pass.
_ANNEALING_RATE, _FALLING_SHARE = 1.75, 2 / 3


class OnlineTrainer:
    def __init__(self, best: Path, checkpoint: Path, device: str, on_error: Warn) -> None:
        """Goes on from the checkpoint, or else from `best`."""
        weights = read_weights(best)
        self._checkpoint, self._run, self._steps = checkpoint, ["learn", weights[0]], 0
        self._trainer = Trainer(SETTINGS._replace(width=weights[0]), device)
        self._trainer.model.inherit(*weights)
        self._average = copy.deepcopy(self._trainer.model)
        self._quick_offsets = {
            name: torch.zeros_like(self._trainer.model.get_parameter(name), requires_grad=True)
            for name in _OFFSET_PARAMETERS
        }
        self._offset_optimiser = torch.optim.Adam(self._quick_offsets.values(), fused=True)
        try:
            if saved := self._trainer.resume(checkpoint, self._run):
                self._average.load_state_dict(saved["average"])
                self._steps = saved["steps"]
                for name, offset in saved.get("quick_offsets", {}).items():
                    self._quick_offsets[name].detach().copy_(offset)
        except DataError as error:
            on_error(f"{error}; training goes on from {best.name}")

    def train(self, quick: Dataset, full: Dataset, on_step: Callable[[], object], rate_share: float) -> float | None:
        """One pass over both kinds of game, and a checkpoint. Returns the mean loss, if there was anything to learn."""
        total, count = 0.0, 0
        for _, batch, offsets in chain(*self._batches(quick, full)):
            total += self._step(batch, offsets, rate_share) * len(batch.chances)
            count += len(batch.chances)
            # The first steps all count, so that even a tiny round makes a new candidate.
            if self._steps % _STEPS_PER_AVERAGING == 0 or self._steps < _STEPS_PER_AVERAGING:
                self._update_average()
            on_step()
        self._save()
        return total / count if count else None

    def anneal(self, quick: Dataset, full: Dataset, on_step: Callable[[], object], rate_share: float) -> None:
        """One pass over many games, with both kinds mixed and a rate that falls to 0. Its end replaces the average."""
        model = self._trainer.model
        model.load_state_dict(self._average.state_dict())
        for done, batch, offsets in heapq.merge(*self._batches(quick, full), key=itemgetter(0)):
            self._step(batch, offsets, _ANNEALING_RATE * rate_share * min(1, (1 - done) / _FALLING_SHARE))
            on_step()
        self._average.load_state_dict(model.state_dict())
        self._save()

    def _batches(self, quick: Dataset, full: Dataset) -> list[Iterator[tuple[float, Batch, Offsets]]]:
        """Of each kind, with the share of it that is done."""

        def batches(dataset: Dataset, offsets: Offsets) -> Iterator[tuple[float, Batch, Offsets]]:
            for batch, done in self._trainer.batches(dataset, held_out=False, seed=random.getrandbits(31)):
                yield done, batch, offsets

        return [batches(quick, self._quick_offsets), batches(full, {})]

    def _step(self, batch: Batch, offsets: Offsets, rate_share: float) -> float:
        self._steps += 1
        # The last batch may be tiny, and Adam would take a whole step on it.
        share = rate_share * min(1, self._steps / _WARM_UP_STEPS) * len(batch.chances) / SETTINGS.batch_size
        loss = self._trainer.step(batch, share, offsets).item()
        self._step_offsets(share)
        return loss

    def _save(self) -> None:
        more = {"average": self._average.state_dict(), "steps": self._steps, "quick_offsets": self._quick_offsets}
        self._trainer.save(self._checkpoint, self._run, **more)

    def _step_offsets(self, rate_share: float) -> None:
        """After a batch of full games they have no gradient, and stay."""
        self._offset_optimiser.param_groups[0]["lr"] = SETTINGS.learning_rate * rate_share
        self._offset_optimiser.step()
        self._offset_optimiser.zero_grad()

    @torch.no_grad()
    def _update_average(self) -> None:
        # A young average is a short one, or it would stay near the first network.
        weight = min(1, _STEPS_PER_AVERAGING / min(AVERAGED_STEPS, self._steps / 3))
        for mean, part in zip(self._average.parameters(), self._trainer.model.parameters(), strict=True):
            mean.lerp_(part, weight)

    def latest(self) -> Evaluation:
        """The average as it is now."""
        return Network(*self._average.integers())

    def export(self, network: Path, dataset: Dataset) -> None:
        export(self._average, network, dataset)
