"""Network files, known by their content. docs/formats.md describes the formats."""

from __future__ import annotations

import io
import os
import struct
import zlib
from pathlib import Path

from cython_ext.evaluator import Evaluation
from cython_ext.nnue.network import INPUTS, MAX_WIDTH, OUR_PLAIN_INPUTS, OURS, THEIR_HALF_KP, THEIR_K_P, Network

SHIPPED = Path(__file__).with_name("kodachi.knet")

_MAGIC = b"KODACHIN"
_VERSION = 2
_INPUTS_BY_VERSION = {1: OUR_PLAIN_INPUTS, 2: INPUTS[OURS]}
_HEADER = struct.Struct("<8s4I")  # magic, version, inputs, width, scale
_WORD = struct.Struct("<I")

_THEIR_VERSION = _WORD.pack(0x7AF32F16)
_THEIR_FIRST_LAYERS = {0x5D69D7B8: THEIR_HALF_KP, 0x3F5715FF: THEIR_K_P}
_THEIR_LAYERS_HASH = _WORD.pack(0x63337156)
_THEIR_LAYERS_SIZE = 17700
_THEIR_WIDTH = 256


class NetworkError(ValueError):
    """A network file that cannot be used. The message names the file and the cause."""


def load_network(path: str | os.PathLike[str] = SHIPPED, fv_scale: int = 16) -> Evaluation:
    """Read one of our networks, a YaneuraOu `nn.bin`, or a folder that holds an `nn.bin`.

    `fv_scale` divides the output of an `nn.bin`.
    """
    return _load(Path(path), fv_scale)


def _load(path: Path, fv_scale: int, kernels: str | None = None) -> Network:
    try:
        if path.is_dir():
            path = path / "nn.bin"
        # Opening a pipe would wait for ever.
        if not path.is_file():
            raise ValueError("it is not a file" if path.exists() else "there is no such file")
        with path.open("rb") as file:
            start, size = file.read(len(_MAGIC)), os.fstat(file.fileno()).st_size
            file.seek(0)
            if start.startswith(_THEIR_VERSION):
                return _read_theirs(file, size, fv_scale, kernels)
            if _MAGIC.startswith(start):
                return _read_ours(file, size, kernels)
            raise ValueError("it is neither a Kodachi network nor a YaneuraOu nn.bin")
    except OSError as error:
        raise NetworkError(f"cannot load the network {path}: {error.strerror or error}") from error
    except (ValueError, MemoryError) as error:
        raise NetworkError(f"cannot load the network {path}: {error}") from error


def _take(file: io.BufferedReader, size: int) -> bytes:
    data = file.read(size)
    if len(data) < size:
        raise ValueError("it is cut short")
    return data


def _check_size(size: int, expected: int) -> None:
    if size != expected:
        raise ValueError(f"it is {'cut short' if size < expected else 'too long'}: {size} bytes, not {expected}")


def _read_our_weights(file: io.BufferedReader, size: int) -> tuple[int, int, bytes]:
    header = _take(file, _HEADER.size)
    _, version, inputs, width, scale = _HEADER.unpack(header)
    if version not in _INPUTS_BY_VERSION:
        raise ValueError(f"its format is version {version}, and this Kodachi reads up to version {_VERSION}")
    if inputs != _INPUTS_BY_VERSION[version] or width % 32 or not 0 < width <= MAX_WIDTH:
        raise ValueError(f"its shape, {inputs} inputs and a width of {width}, is not one that Kodachi runs")
    body_size = 2 * width * (inputs + 3) + 4
    _check_size(size, _HEADER.size + body_size + _WORD.size)
    body = _take(file, body_size)
    if _WORD.pack(zlib.crc32(header + body)) != file.read(_WORD.size):
        raise ValueError("it is corrupt: the checksum is wrong")
    # An input that an older version lacks weighs nothing.
    end = 2 * width * (inputs + 1)
    return width, scale, body[:end] + bytes(2 * width * (INPUTS[OURS] - inputs)) + body[end:]


def _read_ours(file: io.BufferedReader, size: int, kernels: str | None) -> Network:
    width, scale, body = _read_our_weights(file, size)
    network, source = Network(OURS, width, min(scale, 1 << 16), kernels), io.BytesIO(body)
    network._read_first_layer(source)
    network._set_output(source.read(4 * width), int.from_bytes(source.read(), "little", signed=True))
    return network


def _read_theirs(file: io.BufferedReader, size: int, fv_scale: int, kernels: str | None) -> Network:
    # The description is skipped: some trainers write a false one.
    _, _, description_size = struct.unpack("<3I", _take(file, 12))
    if description_size > size:
        raise ValueError("it is corrupt or cut short: its description is longer than the file")
    file.seek(description_size, os.SEEK_CUR)
    (first_layer_hash,) = _WORD.unpack(_take(file, 4))
    if file.peek(17).startswith(b"COMPRESSED_LEB128"):
        raise ValueError("it is a compressed SFNN network; only HalfKP and K-P 256x2-32-32 are supported")
    if first_layer_hash not in _THEIR_FIRST_LAYERS:
        raise ValueError("it is of another architecture; only HalfKP and K-P 256x2-32-32 are supported")
    architecture = _THEIR_FIRST_LAYERS[first_layer_hash]
    first_layer_start = file.tell()
    layers_start = first_layer_start + 2 * _THEIR_WIDTH * (INPUTS[architecture] + 1)
    if size >= layers_start + 4:
        file.seek(layers_start)
        if file.read(4) != _THEIR_LAYERS_HASH:
            raise ValueError("it is corrupt, or of another architecture: its later layers are not 32-32")
    _check_size(size, layers_start + 4 + _THEIR_LAYERS_SIZE)
    network = Network(architecture, _THEIR_WIDTH, fv_scale, kernels)
    network._set_layers(file.read())
    file.seek(first_layer_start)
    network._read_first_layer(file)
    return network


def read_weights(path: Path) -> tuple[int, int, bytes]:
    """The width, scale and weights of a file of our own format: the reverse of `network_bytes`."""
    _load(path, 1)
    content = path.read_bytes() if path.is_file() else b""
    if not content.startswith(_MAGIC):
        raise NetworkError(f"{path} is not one of Kodachi's own networks")
    with path.open("rb") as file:
        return _read_our_weights(file, len(content))


def network_bytes(width: int, scale: int, body: bytes) -> bytes:
    """A whole file of our own format, round its weights."""
    content = _HEADER.pack(_MAGIC, _VERSION, INPUTS[OURS], width, scale) + body
    return content + _WORD.pack(zlib.crc32(content))
