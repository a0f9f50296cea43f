"""YaneuraOu's `nn.bin`. Its architecture is settled, and its size checked, before any memory is taken for it."""

from __future__ import annotations

import contextlib
import os
import re
import struct
from collections.abc import Callable, Iterator
from typing import BinaryIO

from cython_ext.nnue._leb128 import count_values, decode_doubled
from cython_ext.nnue.architectures import FEATURE_SETS, MAX_LAYER, MAX_WIDTH, Architecture, parse_architecture
from cython_ext.nnue.layered_network import PROGRESS_BYTES, LayeredNetwork, memory_needed, stack_bytes

VERSION = struct.pack("<I", 0x7AF32F16)

_LEB128 = b"COMPRESSED_LEB128"
_HASH_BYTES = 4
_PIECE_BYTES = 1 << 18
_LONGEST_DESCRIPTION = 1 << 16
# What each kind of layer mixes into the hash of those before it.
_INPUT_HASH, _AFFINE_HASH, _RELU_HASH = 0xEC42E90D, 0xCC03DAE4, 0x538D24C7
_WORD = 0xFFFFFFFF


def read_nn_bin(
    file: BinaryIO, size: int, fv_scale: int, named: str, can_be_had: Callable[[int], bool], kernels: str | None
) -> LayeredNetwork:
    """`named` is the user's word for its architecture, or empty. Raises ValueError or MemoryError."""
    _, _, length = struct.unpack("<3I", take(file, 12))
    if length > size:
        raise ValueError("it is corrupt or cut short: its description is longer than the file")
    description = file.read(min(length, _LONGEST_DESCRIPTION)).decode("ascii", "replace")
    file.seek(12 + length)
    transformer_hash, start = _word(file), file.tell()
    given = parse_architecture(named) if named else None
    if is_sfnn := file.read(len(_LEB128)) == _LEB128:
        architecture = _identify_sfnn(file, start, size, description, given)
    else:
        architecture = _identify_classic(file, start, size, transformer_hash, description, given)
    if not can_be_had(megabytes := memory_needed(architecture) >> 20):
        raise MemoryError(f"{architecture} needs {megabytes} MB of memory, which cannot be had")

    network = LayeredNetwork(architecture, fv_scale, kernels)
    file.seek(start)
    with network.transformer_buffer() as buffer:
        (_read_leb128 if is_sfnn else _read_into)(file, buffer)
    network.finish_transformer()
    if architecture.progress:
        _word(file)
        with network.progress_buffer() as buffer:
            _read_into(file, buffer)
    for _ in range(architecture.stacks):
        _word(file)
        network.add_stack(file.read(stack_bytes(architecture)))
    return network


def take(file: BinaryIO, size: int) -> bytes:
    data = file.read(size)
    if len(data) < size:
        raise ValueError("it is cut short")
    return data


def check_size(size: int, expected: int, of: str = "") -> None:
    if size != expected:
        raise ValueError(f"it is {'cut short' if size < expected else 'too long'}{of}: {size} bytes, not {expected}")


def _word(file: BinaryIO) -> int:
    return int.from_bytes(take(file, 4), "little")


def _read_into(file: BinaryIO, buffer: memoryview) -> None:
    if file.readinto(buffer) != len(buffer):  # type: ignore[attr-defined]
        raise ValueError("it is cut short")


def _layers_bytes(architecture: Architecture) -> int:
    progress = _HASH_BYTES + PROGRESS_BYTES if architecture.progress else 0
    return progress + architecture.stacks * (_HASH_BYTES + stack_bytes(architecture))


# The classic networks, whose hashes spell their shape.


def _identify_classic(
    file: BinaryIO, start: int, size: int, transformer_hash: int, description: str, given: Architecture | None
) -> Architecture:
    def size_of(architecture: Architecture) -> int:
        return start + _transformer_bytes(architecture.features, architecture.width) + _layers_bytes(architecture)

    if given and given.is_sfnn:
        raise ValueError(f"it is no SFNN, but EvalArchitecture is {given}")
    if given:
        check_size(size, size_of(given), f" for EvalArchitecture {given}")
        return given
    transformers = list(_transformers_with_hash(transformer_hash))
    hashed: list[Architecture] = []
    for features, width in transformers:
        if file.seek(start + _transformer_bytes(features, width)) + _HASH_BYTES <= size:
            hashed += (Architecture(features, width, *layers) for layers in _layers_with_hash(_word(file), width))
    # The hashes come first, as some trainers write a false description.
    described = _described_classic(description)
    for candidates in (hashed, described):
        if len(fitting := [each for each in candidates if size_of(each) == size]) == 1:
            return fitting[0]

    # Several shapes have each hash. An error names one that people use.
    usual = [each for each in hashed if each in described or each.first % 8 == each.second % 32 == 0]
    if nearest := min(usual, key=lambda each: abs(size_of(each) - size), default=None):
        check_size(size, size_of(nearest), f" for {nearest}")
    if transformers and size < start + _transformer_bytes(*transformers[0]) + _HASH_BYTES:
        features, width = transformers[0]
        needed = _transformer_bytes(features, width)
        raise ValueError(f"it is cut short or corrupt: {size} bytes, where {features} {width}x2 alone takes {needed}")
    raise ValueError(f"it is corrupt, or of another architecture than any that its header names: {_quote(description)}")


def _transformer_bytes(features: str, width: int) -> int:
    return 2 * width * (FEATURE_SETS[features].size + 1)


def _transformers_with_hash(transformer_hash: int) -> Iterator[tuple[str, int]]:
    for name, features in FEATURE_SETS.items():
        width, odd = divmod(transformer_hash ^ features.hash, 2)
        if 0 < width <= MAX_WIDTH and not odd:
            yield name, width


def _layers_with_hash(layers_hash: int, width: int) -> Iterator[tuple[int, int]]:
    """Forward through the first layer and backward through the output, which leaves the second's size."""
    before_output = layers_hash ^ (_AFFINE_HASH + 1)
    after_second = ((before_output << 1 | before_output >> 31) - _RELU_HASH) & _WORD
    for first in range(1, MAX_LAYER + 1):
        before_second = (((_AFFINE_HASH + first) ^ _rotated(_INPUT_HASH ^ 2 * width)) + _RELU_HASH) & _WORD
        if 0 < (second := (after_second ^ _rotated(before_second)) - _AFFINE_HASH) <= MAX_LAYER:
            yield first, second


def _rotated(word: int) -> int:
    return (word >> 1 | word << 31) & _WORD


def _described_classic(description: str) -> list[Architecture]:
    features = re.search(r"Features=([\w+]+)(?:\(Friend\))?\[\d+->(\d+)x2\]", description)
    outputs = re.findall(r"AffineTransform\w*\[(\d+)<-", description)
    if features and len(outputs) == 3:
        with contextlib.suppress(ValueError):
            return [parse_architecture(f"{re.sub('[_+]', '', features[1])}_{features[2]}x2_{outputs[2]}_{outputs[1]}")]
    return []


def _quote(description: str) -> str:
    return f"'{description[:100]}'; if you know its shape, set EvalArchitecture"


# SFNN, whose hashes are the same for every shape.


def _identify_sfnn(file: BinaryIO, start: int, size: int, description: str, given: Architecture | None) -> Architecture:
    if given and not given.is_sfnn:
        raise ValueError(f"it is an SFNN, but EvalArchitecture is {given}")
    file.seek(start)
    width, weights = (sum(map(count_values, _block(file, size))) for _ in range(2))
    found = f"{weights // max(1, width)} features and a width of {width}"
    if not (architecture := given or _described_sfnn(description)):
        raise ValueError(f"it is an SFNN of {found}, whose description names no shape: {_quote(description)}")
    source = f"{'EvalArchitecture' if given else 'its description,'} {architecture}"
    if (width, weights) != (architecture.width, architecture.width * FEATURE_SETS[architecture.features].size):
        raise ValueError(f"it has {found}, unlike {source}")
    check_size(size, file.tell() + _layers_bytes(architecture), f" for {source}")
    return architecture


def _described_sfnn(description: str) -> Architecture | None:
    if found := re.search(r"(SFNN[\w-]+)\{LayerStack=(\d{1,9})\}", description):
        with contextlib.suppress(ValueError):
            architecture = parse_architecture(found[1])
            return architecture if architecture.is_sfnn and architecture.stacks == int(found[2]) else None
    return None


def _block(file: BinaryIO, size: int) -> Iterator[bytes]:
    """The next block of LEB128, in pieces."""
    if take(file, len(_LEB128)) != _LEB128:
        raise ValueError("it is corrupt: an SFNN has two blocks of LEB128")
    left = _word(file)
    if file.tell() + left > size:
        raise ValueError(f"it is cut short: {size} bytes, where its SFNN's features end at {file.tell() + left}")
    for offset in range(0, left, _PIECE_BYTES):
        yield take(file, min(_PIECE_BYTES, left - offset))


def _read_leb128(file: BinaryIO, buffer: memoryview) -> None:
    written, size = 0, os.fstat(file.fileno()).st_size
    with buffer.cast("h") as values:
        for _ in ("biases", "weights"):
            rest = b""
            for piece in _block(file, size):
                used, count = decode_doubled(rest := rest + piece, values[written:])
                rest, written = rest[used:], written + count
            if rest:
                raise ValueError("it is corrupt: a block of LEB128 ends within a value")
