"""NNUE files, known by their content. docs/formats.md describes the formats."""

from __future__ import annotations

import contextlib
import io
import os
import struct
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from cython_ext.evaluator import Evaluation
from cython_ext.nnue import nn_bin
from cython_ext.nnue.network import ABSOLUTE_FEATURE_COUNT, FEATURE_COUNT, MAX_WIDTH, PIECE_FEATURE_COUNT, Network

SHIPPED = Path(__file__).with_name("kodachi.knet")

_MAGIC = b"KODACHIN"
_VERSION = 3
_FEATURES_BY_VERSION = {1: ABSOLUTE_FEATURE_COUNT, 2: PIECE_FEATURE_COUNT, 3: FEATURE_COUNT}
_HEADER = struct.Struct("<8s4I")  # magic, version, features, width, scale
_WORD = struct.Struct("<I")


class NetworkError(ValueError):
    """A network file that cannot be used. The message names the file and the cause."""


def load_network(path: str | os.PathLike[str] = SHIPPED, fv_scale: int = 16, architecture: str = "") -> Evaluation:
    """Read one of Kodachi's networks, a YaneuraOu `nn.bin`, or a folder that holds an `nn.bin`.

    `fv_scale` divides the output of an `nn.bin`. `architecture` names its shape, where the file does not.
    """
    return read_network(Path(path), fv_scale, architecture)


def read_weights(path: Path) -> tuple[int, int, bytes]:
    """The width, scale and weights of a file of Kodachi's format: the reverse of `network_bytes`.

    The file is read once, so another process may replace it at any moment.
    """
    with _opened(path) as (file, size):
        if not _is_yaneuraou(file):
            weights = _read_kodachi_weights(file, size)
            Network(*weights)  # refuses weights that the engine could not run
            return weights
    raise NetworkError(f"{path} is not one of Kodachi's own networks")


def network_bytes(width: int, scale: int, body: bytes) -> bytes:
    """A whole file of Kodachi's format, round its weights. Without attack features it is of version 2."""
    version = 2 if len(body) == _body_size(width, PIECE_FEATURE_COUNT) else _VERSION
    content = _HEADER.pack(_MAGIC, version, _FEATURES_BY_VERSION[version], width, scale) + body
    return content + _WORD.pack(zlib.crc32(content))


def read_network(
    path: Path,
    fv_scale: int,
    architecture: str = "",
    *,
    can_be_had: Callable[[int], bool] = lambda _: True,
    kernels: str | None = None,
) -> Evaluation:
    """`can_be_had` is asked for the megabytes that an `nn.bin` needs."""
    with _opened(path) as (file, size):
        if _is_yaneuraou(file):
            return nn_bin.read_nn_bin(file, size, fv_scale, architecture, can_be_had, kernels)
        return Network(*_read_kodachi_weights(file, size), kernels)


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
    if not (start.startswith(nn_bin.VERSION) or _MAGIC.startswith(start)):
        raise ValueError("it is neither a Kodachi network nor a YaneuraOu nn.bin")
    return start.startswith(nn_bin.VERSION)


def _body_size(width: int, features: int) -> int:
    return 2 * width * (features + 3) + 4


def _read_kodachi_weights(file: io.BufferedReader, size: int) -> tuple[int, int, bytes]:
    header = nn_bin.take(file, _HEADER.size)
    _, version, features, width, scale = _HEADER.unpack(header)
    if version not in _FEATURES_BY_VERSION:
        raise ValueError(f"its format is version {version}, and this Kodachi reads up to version {_VERSION}")
    if features != _FEATURES_BY_VERSION[version] or width % 32 or not 0 < width <= MAX_WIDTH:
        raise ValueError(f"its shape, {features} inputs and a width of {width}, is not one that Kodachi runs")
    body_size = _body_size(width, features)
    nn_bin.check_size(size, _HEADER.size + body_size + _WORD.size)
    body = nn_bin.take(file, body_size)
    if _WORD.pack(zlib.crc32(header + body)) != file.read(_WORD.size):
        raise ValueError("it is corrupt: the checksum is wrong")
    # The king-relative features that version 1 lacks weigh nothing.
    end, lacking = 2 * width * (features + 1), max(0, PIECE_FEATURE_COUNT - features)
    return width, min(scale, 1 << 16), body[:end] + bytes(2 * width * lacking) + body[end:]
