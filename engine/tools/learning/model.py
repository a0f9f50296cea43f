"""Our NNUE in floating point, and its export to integers."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from cython_ext import Position
from cython_ext.nnue.files import network_bytes
from cython_ext.nnue.network import ACTIVATION_SCALE, FEATURE_COUNT, OUTPUT_SCALE
from engine.tools.learning._batches import SCORE_SCALE, active_features
from engine.tools.learning.factors import factors
from engine.tools.learning.records import DataError

_OUTPUT_LIMIT = 127 / OUTPUT_SCALE
_INPUT_LIMIT = 1.0  # of each of the three parts of a weight, which keeps the sums well within 16 bits


def _row_sums(weights: Tensor, rows: Tensor, offsets: Tensor) -> Tensor:
    return embedding_bag(rows, weights, offsets, mode="sum", include_last_offset=True)


def with_rows(weights: Tensor, count: int) -> Tensor:
    """The features and factors that an older network or checkpoint lacks come last, and weigh nothing."""
    return nn.functional.pad(weights, (0, 0, 0, count - len(weights)))


class _SparseProduct(torch.autograd.Function):
    """The gradient is the same kind of sum over the transposed batch, and far faster than PyTorch's own."""

    @staticmethod
    def forward(
        context: Any, weights: Tensor, features: Tensor, offsets: Tensor, rows: Tensor, row_offsets: Tensor
    ) -> Tensor:
        context.save_for_backward(rows, row_offsets)
        return _row_sums(weights.detach(), features, offsets)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None, None]:
        return _row_sums(gradient.contiguous(), *context.saved_tensors), None, None, None, None


class Model(nn.Module):
    """The feature transformer is factorised: a feature's weights are its own plus those of its kind and region."""

    kinds: Tensor
    regions: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        kinds, regions = map(torch.tensor, factors())
        self.register_buffer("kinds", kinds, persistent=False)
        self.register_buffer("regions", regions, persistent=False)
        self.by_input = nn.Parameter(torch.randn(FEATURE_COUNT, width) * 0.02)
        self.by_kind = nn.Parameter(torch.randn(int(kinds.max()) + 1, width) * 0.01)
        self.by_region = nn.Parameter(torch.zeros(int(regions.max()) + 1, width))
        self.biases = nn.Parameter(torch.full((width,), 0.2))
        self.output = nn.Parameter(torch.randn(2 * width) / width**0.5)
        self.output_bias = nn.Parameter(torch.zeros(()))

    @property
    def width(self) -> int:
        return len(self.biases)

    def weights(self) -> Tensor:
        return self.by_input + self.by_kind.index_select(0, self.kinds) + self.by_region.index_select(0, self.regions)

    def forward(self, features: Tensor, offsets: Tensor, rows: Tensor, row_offsets: Tensor) -> Tensor:
        sums = _SparseProduct.apply(self.weights(), features, offsets, rows, row_offsets)  # type: ignore[no-untyped-call]
        return self._finish(sums)

    def _finish(self, sums: Tensor) -> Tensor:
        active = nn.functional.hardtanh(sums + self.biases, 0.0, 1.0).view(-1, 2 * self.width)
        # The output's weights are rounded here as they will be in the file, so that the others learn to make up for it.
        output = self.output + ((self.output * OUTPUT_SCALE).round() / OUTPUT_SCALE - self.output).detach()
        return (active * active) @ output + self.output_bias

    @torch.no_grad()
    def scores(self, positions: list[Position]) -> list[float]:
        weights = self.weights()
        sums = torch.stack([weights[view].sum(0) for position in positions for view in active_features(position)])
        return [SCORE_SCALE * logit for logit in self._finish(sums).tolist()]

    @torch.no_grad()
    def clip(self) -> None:
        """Keep every weight within what the integers can hold."""
        self.output.clamp_(-_OUTPUT_LIMIT, _OUTPUT_LIMIT)
        for part in (self.by_input, self.by_kind, self.by_region, self.biases):
            part.clamp_(-_INPUT_LIMIT, _INPUT_LIMIT)

    @torch.no_grad()
    def inherit(self, width: int, scale: int, body: bytes) -> None:
        """Start from a network's file. A narrower one becomes the first units, and the new ones start nearly silent."""
        if width > self.width:
            raise DataError(f"a network of width {width} cannot start one of width {self.width}")
        numbers = torch.tensor(np.frombuffer(body[:-4], "<i2"), dtype=torch.float32, device=self.biases.device)
        biases, weights, output = numbers.split_with_sizes([width, len(numbers) - 3 * width, 2 * width])
        rest = with_rows(weights.view(-1, width), FEATURE_COUNT) / ACTIVATION_SCALE
        for part, factor in ((self.by_kind, self.kinds), (self.by_region, self.regions)):
            sizes = torch.bincount(factor, minlength=len(part)).clamp(min=1)
            part[:, :width] = rest.new_zeros(len(part), width).index_add(0, factor, rest) / sizes[:, None]
            rest = rest - part[factor, :width]
        self.by_input[:, :width] = rest
        self.biases[:width] = biases / ACTIVATION_SCALE
        to_logit = scale / SCORE_SCALE / OUTPUT_SCALE
        self.output.mul_(0.1).view(2, -1)[:, :width] = output.view(2, -1) * to_logit
        self.output_bias.fill_(int.from_bytes(body[-4:], "little", signed=True) * to_logit / ACTIVATION_SCALE)

    @torch.no_grad()
    def integers(self) -> tuple[int, int, bytes]:
        """The width, the scale and the weights, as a file has them."""

        def rounded(values: Tensor, scale: int, kind: str) -> bytes:
            return np.asarray((values * scale).round().cpu()).astype(kind).tobytes()

        body = [
            rounded(self.biases, ACTIVATION_SCALE, "<i2"),
            rounded(self.weights(), ACTIVATION_SCALE, "<i2"),
            rounded(self.output, OUTPUT_SCALE, "<i2"),
            rounded(self.output_bias, ACTIVATION_SCALE * OUTPUT_SCALE, "<i4"),
        ]
        return self.width, SCORE_SCALE, b"".join(body)

    def export(self) -> bytes:
        """The network's file."""
        return network_bytes(*self.integers())
