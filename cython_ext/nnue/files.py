"""NNUE files, known by their content. docs/formats.md describes the formats."""

from __future__ import annotations

import contextlib
import io
import os
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

from cython_ext.evaluator import Evaluation
from cython_ext.nnue.network import ABSOLUTE_FEATURE_COUNT, FEATURE_COUNTS, MAX_WIDTH, Architecture, Network

SHIPPED = Path(__file__).with_name("kodachi.knet")

_MAGIC = b"KODACHIN"
_VERSION = 2
_FEATURES = FEATURE_COUNTS[Architecture.KODACHI]
_FEATURES_BY_VERSION = {1: ABSOLUTE_FEATURE_COUNT, 2: _FEATURES}
_HEADER = struct.Struct("<8s4I")  # magic, version, features, width, scale
_WORD = struct.Struct("<I")

_NN_BIN_VERSION = _WORD.pack(0x7AF32F16)
_NN_BIN_ARCHITECTURES = {0x5D69D7B8: Architecture.HALF_KP, 0x3F5715FF: Architecture.K_P}  # by transformer hash
_NN_BIN_LAYERS_HASH = _WORD.pack(0x63337156)
_NN_BIN_LAYERS_SIZE = 17700
_NN_BIN_WIDTH = 256


class NetworkError(ValueError):
    """A network file that cannot be used. The message names the file and the cause."""


def load_network(path: str | os.PathLike[str] = SHIPPED, fv_scale: int = 16) -> Evaluation:
    """Read one of Kodachi's networks, a YaneuraOu `nn.bin`, or a folder that holds an `nn.bin`.

    `fv_scale` divides the output of an `nn.bin`.
    """
    return _load(Path(path), fv_scale)


def read_weights(path: Path) -> tuple[int, int, bytes]:
    """The width, scale and weights of a file of Kodachi's format: the reverse of `network_bytes`.

    The file is read once, so another process may replace it at any moment.
    """
    with _opened(path) as (file, size):
        if not _is_yaneuraou(file):
            weights = _read_kodachi_weights(file, size)
            _kodachi_network(*weights, kernels=None)  # refuses weights that the engine could not run
            return weights
    raise NetworkError(f"{path} is not one of Kodachi's own networks")


def network_bytes(width: int, scale: int, body: bytes) -> bytes:
    """A whole file of Kodachi's format, round its weights."""
    content = _HEADER.pack(_MAGIC, _VERSION, _FEATURES, width, scale) + body
    return content + _WORD.pack(zlib.crc32(content))


def _load(path: Path, fv_scale: int, kernels: str | None = None) -> Network:
    with _opened(path) as (file, size):
        if _is_yaneuraou(file):
            return _read_yaneuraou(file, size, fv_scale, kernels)
        return _kodachi_network(*_read_kodachi_weights(file, size), kernels)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[io.BufferedReader, int]]:
    """The file and its size. A fault in opening or reading it becomes a NetworkError."""
    try:
        if path.is_dir():
            path = path / "nn.bin"
        # Opening a pipe would wait for ever.
        if not path.is_file():
            raise ValueError("it is not a file" if path.exists() else "there is no such file")
        with path.open("rb") as file:
            yield file, os.fstat(file.fileno()).st_size
    except OSError as error:
        raise NetworkError(f"cannot load the network {path}: {error.strerror or error}") from error
    except (ValueError, MemoryError) as error:
        raise NetworkError(f"cannot load the network {path}: {error}") from error


def _is_yaneuraou(file: io.BufferedReader) -> bool:
    """Raises ValueError if it is not Kodachi's either."""
    start = file.read(len(_MAGIC))
    file.seek(0)
    if not (start.startswith(_NN_BIN_VERSION) or _MAGIC.startswith(start)):
        raise ValueError("it is neither a Kodachi network nor a YaneuraOu nn.bin")
    return start.startswith(_NN_BIN_VERSION)


def _take(file: io.BufferedReader, size: int) -> bytes:
    data = file.read(size)
    if len(data) < size:
        raise ValueError("it is cut short")
    return data


def _check_size(size: int, expected: int) -> None:
    if size != expected:
        raise ValueError(f"it is {'cut short' if size < expected else 'too long'}: {size} bytes, not {expected}")


def _read_kodachi_weights(file: io.BufferedReader, size: int) -> tuple[int, int, bytes]:
    header = _take(file, _HEADER.size)
    _, version, features, width, scale = _HEADER.unpack(header)
    if version not in _FEATURES_BY_VERSION:
        raise ValueError(f"its format is version {version}, and this Kodachi reads up to version {_VERSION}")
    if features != _FEATURES_BY_VERSION[version] or width % 32 or not 0 < width <= MAX_WIDTH:
        raise ValueError(f"its shape, {features} inputs and a width of {width}, is not one that Kodachi runs")
    body_size = 2 * width * (features + 3) + 4
    _check_size(size, _HEADER.size + body_size + _WORD.size)
    body = _take(file, body_size)
    if _WORD.pack(zlib.crc32(header + body)) != file.read(_WORD.size):
        raise ValueError("it is corrupt: the checksum is wrong")
    # A feature that an older version lacks weighs nothing.
    end = 2 * width * (features + 1)
    return width, scale, body[:end] + bytes(2 * width * (_FEATURES - features)) + body[end:]


def _kodachi_network(width: int, scale: int, body: bytes, kernels: str | None) -> Network:
    network, source = Network(Architecture.KODACHI, width, min(scale, 1 << 16), kernels), io.BytesIO(body)
    network._read_feature_transformer(source)
    network._set_output(source.read(4 * width), int.from_bytes(source.read(), "little", signed=True))
    return network


def _read_yaneuraou(file: io.BufferedReader, size: int, fv_scale: int, kernels: str | None) -> Network:
    # The description is skipped: some trainers write a false one.
    _, _, description_size = struct.unpack("<3I", _take(file, 12))
    if description_size > size:
        raise ValueError("it is corrupt or cut short: its description is longer than the file")
    file.seek(description_size, os.SEEK_CUR)
    (transformer_hash,) = _WORD.unpack(_take(file, 4))
    if file.peek(17).startswith(b"COMPRESSED_LEB128"):
        raise ValueError("it is a compressed SFNN network; only HalfKP and K-P 256x2-32-32 are supported")
    if transformer_hash not in _NN_BIN_ARCHITECTURES:
        raise ValueError("it is of another architecture; only HalfKP and K-P 256x2-32-32 are supported")
    architecture = _NN_BIN_ARCHITECTURES[transformer_hash]
    transformer_start = file.tell()
    layers_start = transformer_start + 2 * _NN_BIN_WIDTH * (FEATURE_COUNTS[architecture] + 1)
    if size >= layers_start + 4:
        file.seek(layers_start)
        if file.read(4) != _NN_BIN_LAYERS_HASH:
            raise ValueError("it is corrupt, or of another architecture: its later layers are not 32-32")
    _check_size(size, layers_start + 4 + _NN_BIN_LAYERS_SIZE)
    network = Network(architecture, _NN_BIN_WIDTH, fv_scale, kernels)
    network._set_layers(file.read())
    file.seek(transformer_start)
    network._read_feature_transformer(file)
    return network
