"""An `nn.bin` of any architecture that is built, not trained: one unit carries the material, and the rest add noise.

It plays sane shogi, every weight counts, and about a quarter of its first layer's inputs are not zero.
`python tests/sane_networks.py ARCHITECTURE FOLDER` writes one.
"""

import hashlib
import math
import struct
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

from cython_ext.nnue.architectures import FEATURE_SETS, parse_architecture

_NAMES = {"halfkp": "HalfKP(Friend)", "kp": "K+P", "halfkahm2": "HalfKA_hm2(Friend)"}
# Where each kind's numbers start in hand, and on the board, and what it is worth. The enemy's follow halfway.
_KINDS = [(1, 1), (39, 3), (49, 4), (59, 5), (69, 6), (79, 9), (85, 11), (90, 1), (252, 3), (414, 4), (576, 5)]
_KINDS += [(738, 6), (900, 9), (1062, 11), (1224, 11), (1386, 15), (1548, 0)]
_PERIOD = 999_983


def noise(label, shape, bound):
    """Whole numbers within the bound that depend on nothing but the label."""
    raw = hashlib.shake_128(label.encode()).digest(2 * min(math.prod(shape), _PERIOD))
    return np.resize((np.frombuffer(raw, "<u2") % (2 * bound + 1)).astype(np.int16) - bound, shape)


def _material(features):
    values = np.zeros(1710, np.int16)
    for (start, value), (end, _) in pairwise(_KINDS):
        middle = (start + end + 1) // 2
        values[start:middle], values[middle:end] = value, -value
    count = FEATURE_SETS[features].size
    per_king = next((size for size in (1548, 1629, 1710) if count % size == 0), count)
    return np.resize(np.concatenate([values, np.zeros(81, np.int16)])[:per_king], count)


def _transformer(shape):
    biases = noise("biases", (shape.width,), 40) - (0 if shape.is_sfnn else 28)
    weights = noise("weights", (FEATURE_SETS[shape.features].size, shape.width), 7)
    # Some go past every clip, and take two bytes of LEB128.
    weights[:, 5::16] *= 12
    biases[0], weights[:, 0] = 64, _material(shape.features)
    if shape.is_sfnn:
        biases[shape.width // 2], weights[:, shape.width // 2] = 127, 0
    return biases, weights.ravel()


def _leb128(values):
    pieces = []
    for part in np.array_split(values, len(values) // (1 << 22) + 1):
        is_long = (part < -64) | (part > 63)
        pairs = np.stack([part & 127 | is_long << 7, part >> 7 & 127], 1).astype(np.uint8)
        pieces.append(pairs[np.stack([np.ones_like(is_long), is_long], 1)].tobytes())
    return b"".join([b"COMPRESSED_LEB128", struct.pack("<I", sum(map(len, pieces))), *pieces])


def _stack(shape, number):
    carriers, layers = min(12, shape.second // 2), []
    bounds = [max(2, round(200 / math.sqrt(shape.inputs))), 120 // math.isqrt(shape.first), 8]
    for level, ((inputs, outputs), bound) in enumerate(zip(shape.layers, bounds, strict=True)):
        biases = noise(f"biases {number} {level}", (outputs,), 3000).astype("<i4") + 2500
        weights = noise(f"weights {number} {level}", (outputs, -(-inputs // 32) * 32), bound)
        if level == 2:
            biases[0], weights[0, :carriers] = biases[0] // 8 - 64 * 120 * carriers, 120
        else:
            rows = slice(carriers if level else 1)
            biases[rows], weights[rows] = 0, 0
            weights[rows, shape.first if level and shape.is_sfnn else 0] = 64
        if level == 0 and shape.has_shortcut:
            biases[-1], weights[-1] = 0, weights[-1] // 3
        layers += [biases.tobytes(), weights.astype("i1").tobytes()]
    return b"".join(layers)


def _layers_hash(shape):
    total = 0xEC42E90D ^ 2 * shape.width
    for outputs in (shape.first, shape.second, 1):
        affine = (0xCC03DAE4 + outputs) ^ total >> 1 ^ total << 31 & 0xFFFFFFFF
        total = (affine + 0x538D24C7) & 0xFFFFFFFF
    return affine


def sane_network(architecture, description=None):
    shape = parse_architecture(architecture)
    features = FEATURE_SETS[shape.features]
    text = f"Features={_NAMES.get(shape.features, shape.features)}[{features.size}->{shape.width}x2],Network="
    if shape.is_sfnn:
        text = f"ModelType=SFNNWithoutPsqt;{text}{str(shape).upper()}{{LayerStack={shape.stacks}}}"
        hashes = [0x3C203B32 ^ 0x6F50524F * bool(shape.progress), 0x5F134AB8, 0x6333718A]
    else:
        hashes = [features.hash ^ 2 * shape.width ^ _layers_hash(shape), features.hash ^ 2 * shape.width]
        hashes.append(_layers_hash(shape))
    text = (text if description is None else description).encode()
    parts = [struct.pack("<3I", 0x7AF32F16, hashes[0], len(text)), text, struct.pack("<I", hashes[1])]
    parts += [_leb128(values) if shape.is_sfnn else values.tobytes() for values in _transformer(shape)]
    if shape.progress:
        parts += [struct.pack("<Ii", 0x6F50524F, 999), noise("progress", (81 * 1548,), 20_000).astype("<i4").tobytes()]
    parts += [struct.pack("<I", hashes[2]) + _stack(shape, number) for number in range(shape.stacks)]
    return b"".join(parts)


if __name__ == "__main__":
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    Path(sys.argv[2], "nn.bin").write_bytes(sane_network(sys.argv[1]))
