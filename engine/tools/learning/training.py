"""Training for a set number of epochs, with cosine decay of the learning rate and a checkpoint after each."""

from __future__ import annotations

import io
import math
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from matplotlib.figure import Figure

from cython_ext.nnue.files import read_weights
from engine.tools.files import write_atomically
from engine.tools.learning.dataset import Dataset
from engine.tools.learning.hyperparameters import Hyperparameters
from engine.tools.learning.records import DataError
from engine.tools.learning.trainer import Trainer, export

_FINAL_RATE_SHARE = 0.02
_WARM_UP_SHARE = 0.02


class Epoch(NamedTuple):
    training_loss: float
    held_out_loss: float
    positions_per_second: float


def _rate_share(progress: float) -> float:
    share = _FINAL_RATE_SHARE + (1 - _FINAL_RATE_SHARE) * (1 + math.cos(math.pi * progress)) / 2
    return share * min(1, 0.1 + progress / _WARM_UP_SHARE)


class Training:
    """Writes `network`, and beside it a checkpoint and a plot. The same run again goes on from its checkpoint."""

    def __init__(
        self, dataset: Dataset, settings: Hyperparameters, network: Path, start_from: Path | None, device: str
    ) -> None:
        self.epochs: list[Epoch] = []
        self._dataset, self._settings, self._network, self._device = dataset, settings, network, device
        self._checkpoint = network.with_name(f"{network.stem}.checkpoint")
        inherited = read_weights(start_from) if start_from else None
        self._run = [*settings, dataset.checksum, inherited and zlib.crc32(inherited[-1])]
        self._trainer = Trainer(settings, device)
        if checkpoint := self._trainer.resume(self._checkpoint, self._run):
            self.epochs = [Epoch(*epoch) for epoch in checkpoint["epochs"]]
        elif inherited:
            self._trainer.model.inherit(*inherited)

    def run_epoch(self, on_progress: Callable[[float], None]) -> Epoch:
        began, total, count = time.perf_counter(), torch.zeros((), device=self._device), 0
        seed = self._settings.seed + len(self.epochs)
        for batch, share in self._trainer.batches(self._dataset, held_out=False, seed=seed):
            progress = (len(self.epochs) + share) / self._settings.epochs
            total += self._trainer.step(batch, _rate_share(progress)) * len(batch.chances)
            count += len(batch.chances)
            on_progress(progress)
        if not count:
            raise DataError("the games hold no position to learn from")
        speed = count / (time.perf_counter() - began)
        self.epochs.append(Epoch(total.item() / count, self._trainer.held_out_loss(self._dataset), speed))
        self._trainer.save(self._checkpoint, self._run, epochs=[list(epoch) for epoch in self.epochs])
        self._plot()
        return self.epochs[-1]

    def _plot(self) -> None:
        figure = Figure(layout="constrained")
        axes = figure.add_subplot(xlabel="epoch", ylabel="mean squared error in the chance of winning")
        numbers = range(1, len(self.epochs) + 1)
        axes.plot(numbers, [epoch.training_loss for epoch in self.epochs], marker=".", label="training games")
        axes.plot(numbers, [epoch.held_out_loss for epoch in self.epochs], marker=".", label="held-out games")
        axes.legend()
        buffer = io.BytesIO()
        figure.savefig(buffer, format="png")
        write_atomically(self._network.with_name(f"{self._network.stem}.loss.png"), buffer.getvalue())

    def export(self) -> float:
        return export(self._trainer.model, self._network, self._dataset.sample_positions())
