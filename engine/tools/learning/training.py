"""Fitting the model to games, with a checkpoint after every pass."""

from __future__ import annotations

import io
import math
import pickle
import statistics
import struct
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import torch
from matplotlib.figure import Figure
from torch import Tensor

from cython_ext import Position, load_network
from cython_ext.nnue.files import read_weights
from cython_ext.notation import move_text
from engine.tools.files import write_atomically
from engine.tools.learning.dataset import Batch, Dataset, start_of
from engine.tools.learning.model import Model
from engine.tools.learning.records import DataError

_CHECKPOINT_MAGIC = "kodachi checkpoint"
_CHECKPOINT_VERSION = 1
_BATCHES_AHEAD = 4
_FINAL_RATE_SHARE = 0.02
_WARM_UP_SHARE = 0.02
_ROUNDING_TOLERANCE = 50  # mean difference in score between the integer network and the float one


class Recipe(NamedTuple):
    width: int
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    result_weight: float
    seed: int
    hindsight: float


class Epoch(NamedTuple):
    training_loss: float
    held_out_loss: float
    positions_per_second: float


def _checkpoint_of(network: Path) -> Path:
    return network.with_name(f"{network.stem}.checkpoint")


def _read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        content = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise DataError(f"cannot read the checkpoint {path}: {error.strerror or error}") from error
    except (RuntimeError, EOFError, ValueError, LookupError, pickle.UnpicklingError) as error:
        raise DataError(f"{path} is not a checkpoint, or is corrupt") from error
    if not isinstance(content, dict) or content.get("magic") != _CHECKPOINT_MAGIC:
        raise DataError(f"{path} is not one of Kodachi's checkpoints")
    if content.get("version") != _CHECKPOINT_VERSION:
        raise DataError(f"{path} is a checkpoint of version {content.get('version')}, which this Kodachi cannot read")
    return content


class Training:
    """Writes `network`, and beside it a checkpoint and a plot. The same run again goes on from its checkpoint."""

    def __init__(self, dataset: Dataset, recipe: Recipe, network: Path, start_from: Path | None, device: str) -> None:
        torch.manual_seed(recipe.seed)
        self.epochs: list[Epoch] = []
        self._dataset, self._recipe, self._network, self._device = dataset, recipe, network, device
        inherited = read_weights(start_from) if start_from else None
        self._run = [*recipe, dataset.checksum, inherited and zlib.crc32(inherited[-1])]
        self._model = Model(recipe.width).to(device)
        groups: list[dict[str, Any]] = [
            {"params": [part], "weight_decay": recipe.weight_decay if part is self._model.by_input else 0}
            for part in self._model.parameters()
        ]
        self._optimiser = torch.optim.AdamW(groups, fused=True)
        own = _read_checkpoint(_checkpoint_of(network)) if _checkpoint_of(network).exists() else None
        if own and own["run"] == self._run:
            self._model.load_state_dict(own["model"])
            self._optimiser.load_state_dict(own["optimiser"])
            self.epochs = [Epoch(*epoch) for epoch in own["epochs"]]
        elif inherited:
            self._model.inherit(*inherited)

    def _batches(self, *, held_out: bool, seed: int) -> Iterator[tuple[Batch, float]]:
        recipe = self._recipe
        batches = self._dataset.batches(recipe.batch_size, held_out=held_out, seed=seed, hindsight=recipe.hindsight)
        with ThreadPoolExecutor(1) as loader:
            waiting = deque(loader.submit(lambda: next(batches, None)) for _ in range(_BATCHES_AHEAD))
            while batch := waiting.popleft().result():
                waiting.append(loader.submit(lambda: next(batches, None)))
                yield batch

    def _loss(self, batch: Batch) -> Tensor:
        *matrix, chances, results = (torch.from_numpy(array).to(self._device) for array in batch)
        target = torch.lerp(chances, (results + 1) / 2, self._recipe.result_weight)
        return torch.nn.functional.mse_loss(torch.sigmoid(self._model(*matrix)), target)

    def _set_rate(self, progress: float) -> None:
        share = _FINAL_RATE_SHARE + (1 - _FINAL_RATE_SHARE) * (1 + math.cos(math.pi * progress)) / 2
        for group in self._optimiser.param_groups:
            group["lr"] = self._recipe.learning_rate * share * min(1, 0.1 + progress / _WARM_UP_SHARE)

    def run_epoch(self, on_progress: Callable[[float], None]) -> Epoch:
        began, total, count = time.perf_counter(), torch.zeros((), device=self._device), 0
        seed = self._recipe.seed + len(self.epochs)
        for batch, share in self._batches(held_out=False, seed=seed):
            progress = (len(self.epochs) + share) / self._recipe.epochs
            self._set_rate(progress)
            loss = self._loss(batch)
            self._optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            self._optimiser.step()
            self._model.clip()
            total += loss.detach() * len(batch.chances)
            count += len(batch.chances)
            on_progress(progress)
        if not count:
            raise DataError("the games hold no position to learn from")
        speed = count / (time.perf_counter() - began)
        self.epochs.append(Epoch(total.item() / count, self._held_out_loss(), speed))
        self._save_checkpoint()
        self._plot()
        return self.epochs[-1]

    @torch.no_grad()
    def _held_out_loss(self) -> float:
        total, count = 0.0, 0
        for batch, _ in self._batches(held_out=True, seed=0):
            total += self._loss(batch).item() * len(batch.chances)
            count += len(batch.chances)
        return total / count if count else math.nan

    def _save_checkpoint(self) -> None:
        content = {
            "magic": _CHECKPOINT_MAGIC,
            "version": _CHECKPOINT_VERSION,
            "run": self._run,
            "model": self._model.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "epochs": [list(epoch) for epoch in self.epochs],
        }
        buffer = io.BytesIO()
        torch.save(content, buffer)
        write_atomically(_checkpoint_of(self._network), buffer.getvalue())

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
        """Write the network, if the engine's integers agree with the floats. Returns their mean difference."""
        positions = self._sample_positions()
        differences = []

        def check(path: Path) -> None:
            evaluator = load_network(path).evaluator()
            for position, score in zip(positions, self._model.scores(positions), strict=True):
                differences.append(abs(evaluator.raw(position) - score))
            if not statistics.fmean(differences) <= _ROUNDING_TOLERANCE:
                raise DataError(f"rounding moves the scores by {statistics.fmean(differences):.0f} on average")

        write_atomically(self._network, self._model.export(), check)
        return statistics.fmean(differences)

    def _sample_positions(self) -> list[Position]:
        positions = []
        for _, record, _ in islice(self._dataset.records(held_out=False, seed=0), 20):
            position = start_of(record.game.sfen).copy()
            for move, _ in struct.iter_unpack("<Hh", record.game.plies):
                position.push(move_text(move))
                positions.append(Position(position.sfen()))
        return positions
