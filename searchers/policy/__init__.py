"""The move policy."""

from searchers.alphabeta import _policy  # TEMPORARY


def shipped_policy_fault() -> str | None:
    """What is wrong with the shipped policy's file, if anything. The searchers then play on without it."""
    return _policy.FAULT
