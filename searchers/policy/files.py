"""Policy files. docs/formats.md describes the format."""

from __future__ import annotations

import struct
import warnings
import zlib
from pathlib import Path

from searchers.policy._policy import WEIGHT_COUNT, Policy

SHIPPED = Path(__file__).with_name("kodachi.kpolicy")

_HEADER = b"KODACHIP" + struct.pack("<2I", 1, WEIGHT_COUNT)


def policy_bytes(weights: bytes) -> bytes:
    """A whole file, round its weights."""
    return _HEADER + weights + struct.pack("<I", zlib.crc32(_HEADER + weights))


def load_policy(path: Path) -> Policy:
    with path.open("rb") as file:
        content = file.read(2 * WEIGHT_COUNT)
    weights = content[len(_HEADER) : -4]
    if len(weights) != WEIGHT_COUNT or content != policy_bytes(weights):
        raise ValueError(f"{path} is corrupt, or is not a policy for this version of Kodachi")
    return Policy(weights)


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
