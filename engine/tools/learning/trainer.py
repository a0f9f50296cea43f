"""Gradient descent on the model, and its checkpoints. `train` and `learn` each bring their own schedule."""

from __future__ import annotations

import io
import math
import statistics
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from cython_ext import Position, load_network
from engine.tools.files import write_atomically
from engine.tools.learning.dataset import Batch, Dataset
from engine.tools.learning.hyperparameters import Hyperparameters
from engine.tools.learning.model import Model, with_rows
from engine.tools.learning.records import DataError

_CHECKPOINT_MAGIC = "kodachi checkpoint"
_CHECKPOINT_VERSION = 2
_BATCHES_AHEAD = 4
_ROUNDING_TOLERANCE = 50  # mean difference in score between the integer network and the float one


class Trainer:
    """The model and its optimiser, AdamW (Loshchilov and Hutter, 2019)."""

    def __init__(self, settings: Hyperparameters, device: str) -> None:
        torch.manual_seed(settings.seed)
        self._settings, self._device = settings, device
        self.model = Model(settings.width).to(device)
        groups: list[dict[str, Any]] = [
            {"params": [part], "weight_decay": settings.weight_decay if part is self.model.by_input else 0}
            for part in self.model.parameters()
        ]
        self._optimiser = torch.optim.AdamW(groups, fused=True)

    def batches(self, dataset: Dataset, *, held_out: bool, seed: int) -> Iterator[tuple[Batch, float]]:
        """Those of `Dataset.batches`, made ahead by another thread."""
        settings = self._settings
        batches = dataset.batches(settings.batch_size, held_out=held_out, seed=seed, td_lambda=settings.td_lambda)
        with ThreadPoolExecutor(1) as loader:
            waiting = deque(loader.submit(lambda: next(batches, None)) for _ in range(_BATCHES_AHEAD))
            while batch := waiting.popleft().result():
                waiting.append(loader.submit(lambda: next(batches, None)))
                yield batch

    def _loss(self, batch: Batch) -> Tensor:
        *matrix, chances, results = (torch.from_numpy(array).to(self._device) for array in batch)
        target = torch.lerp(chances, (results + 1) / 2, self._settings.result_weight)
        return torch.nn.functional.mse_loss(torch.sigmoid(self.model(*matrix)), target)

    def step(self, batch: Batch, rate_share: float) -> Tensor:
        """Learn at that share of the learning rate. Returns the batch's loss."""
        for group in self._optimiser.param_groups:
            group["lr"] = self._settings.learning_rate * rate_share
        loss = self._loss(batch)
        self._optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        self._optimiser.step()
        self.model.clip()
        return loss.detach()

    @torch.no_grad()
    def held_out_loss(self, dataset: Dataset) -> float:
        total, count = 0.0, 0
        for batch, _ in self.batches(dataset, held_out=True, seed=0):
            total += self._loss(batch).item() * len(batch.chances)
            count += len(batch.chances)
        return total / count if count else math.nan

    def save(self, path: Path, run: list[Any], **more: Any) -> None:
        """Write a checkpoint. `run` says which training may resume from it."""
        header = {"magic": _CHECKPOINT_MAGIC, "version": _CHECKPOINT_VERSION, "run": run}
        state = {"model": self.model.state_dict(), "optimiser": self._optimiser.state_dict()}
        buffer = io.BytesIO()
        torch.save(header | state | more, buffer)
        write_atomically(path, buffer.getvalue())

    def resume(self, path: Path, run: list[Any]) -> dict[str, Any] | None:
        """Take up the checkpoint, if there is one of this run, and return all that it holds."""
        if not path.exists() or (checkpoint := _read_checkpoint(path))["run"] != run:
            return None
        if checkpoint["version"] == 1:
            self._add_attack_features(checkpoint)
        self.model.load_state_dict(checkpoint["model"])
        self._optimiser.load_state_dict(checkpoint["optimiser"])
        return checkpoint

    def _add_attack_features(self, checkpoint: dict[str, Any]) -> None:
        for number, (name, part) in enumerate(self.model.named_parameters()):
            moments = checkpoint["optimiser"]["state"].get(number, {})
            places = [(checkpoint["model"], name), (checkpoint.get("average", {}), name)]
            for tensors, key in [*places, (moments, "exp_avg"), (moments, "exp_avg_sq")]:
                if part.dim() == 2 and key in tensors:
                    tensors[key] = with_rows(tensors[key], len(part))


def _read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        content = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise DataError(f"cannot read the checkpoint {path}: {error.strerror or error}") from error
    except Exception as error:  # unpickling raises whatever the bytes lead it into
        raise DataError(f"{path} is not a checkpoint, or is corrupt") from error
    if not isinstance(content, dict) or content.get("magic") != _CHECKPOINT_MAGIC:
        raise DataError(f"{path} is not one of Kodachi's checkpoints")
    if content.get("version") not in (1, _CHECKPOINT_VERSION):
        raise DataError(f"{path} is a checkpoint of version {content.get('version')}, which this Kodachi cannot read")
    return content


def export(model: Model, network: Path, positions: list[Position]) -> float:
    """Write the network, if the engine's integers agree with the floats there. Returns the mean difference."""
    differences = []

    def check(path: Path) -> None:
        evaluator = load_network(path).evaluator()
        for position, score in zip(positions, model.scores(positions), strict=True):
            differences.append(abs(evaluator.raw(position) - score))
        if not statistics.fmean(differences) <= _ROUNDING_TOLERANCE:
            raise DataError(f"rounding moves the scores by {statistics.fmean(differences):.0f} on average")

    write_atomically(network, model.export(), check)
    return statistics.fmean(differences)
