"""Policy files. docs/formats.md describes the format."""

from __future__ import annotations

import struct
import warnings
import zlib
from pathlib import Path

from searchers.policy._policy import ROW_COUNT, VERSION_1_WEIGHT_COUNT, WEIGHT_COUNT, Policy

SHIPPED = Path(__file__).with_name("kodachi.kpolicy")

_HEADER = struct.Struct("<8s2I")
_VERSIONS = {VERSION_1_WEIGHT_COUNT: 1, WEIGHT_COUNT: 2}


def policy_bytes(weights: bytes) -> bytes:
    """A whole file, round its weights."""
    content = _HEADER.pack(b"KODACHIP", _VERSIONS[len(weights)], len(weights)) + weights
    return content + struct.pack("<I", zlib.crc32(content))


def read_weights(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(2 * WEIGHT_COUNT)
    weights = content[_HEADER.size : -4]
    if len(weights) not in _VERSIONS or content != policy_bytes(weights):
        raise ValueError(f"{path} is corrupt, or is not a policy for this version of Kodachi")
    # The features that version 1 lacks come last in each row, and weigh nothing.
    row = len(weights) // ROW_COUNT
    return b"".join(
        weights[at : at + row].ljust(WEIGHT_COUNT // ROW_COUNT, b"\0") for at in range(0, len(weights), row)
    )


def load_policy(path: Path) -> Policy:
    return Policy(read_weights(path))


def shipped_policy() -> Policy:
    """If its file cannot be read, this warns, and every weight is zero: the search is then weaker, but plays."""
    policy, fault = _load_shipped()
    if fault:
        warnings.warn(fault, RuntimeWarning, stacklevel=1)
    return policy


def shipped_policy_fault() -> str | None:
    """What is wrong with the shipped policy's file, if anything."""
    return _load_shipped()[1]


def _load_shipped() -> tuple[Policy, str | None]:
    try:
        return load_policy(SHIPPED), None
    except (OSError, ValueError) as error:
        return Policy(bytes(WEIGHT_COUNT)), f"{error}; the search is weaker until {SHIPPED.name} is restored"
