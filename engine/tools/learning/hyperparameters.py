"""What training can be told, and its defaults. It is apart from the trainer so that `--help` needs no PyTorch."""

from __future__ import annotations

from typing import NamedTuple


class Hyperparameters(NamedTuple):
    """Checkpoints store these in this order."""

    width: int = 128
    epochs: int = 1
    batch_size: int = 4096
    learning_rate: float = 0.0003
    weight_decay: float = 1.0
    result_weight: float = 0.0
    seed: int = 0
    td_lambda: float = 0.85
