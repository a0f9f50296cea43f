"""The move policy: how likely each quiet move is to be best, before any search. It is linear, and learned from games.

A node has a hundred quiet moves, most of them drops, and the histories have seen few. The policy knows what holds in
any game: not to hang a piece, to save one, to fork, to answer the last move, and to close in on a king. Alpha-beta
orders, reduces and prunes moves by it, and a tree's policy cut-off goes by it.

`_features.pxd` describes a move, `_policy.pxd` scores it, and `trainer.pyx` fits the weights.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from searchers.policy._policy import Policy, policy_gaps
from searchers.policy.files import load_policy, shipped_policy, shipped_policy_fault

__all__ = ["Policy", "WithPolicy", "load_policy", "policy_gaps", "shipped_policy", "shipped_policy_fault"]


class WithPolicy:
    """A base for searchers. Each instance has a policy of its own."""

    _model: Callable[..., Any] | None = None
    """The neural network that `PolicyFile` names. Only a tree with leaf `network` runs it."""

    @property
    def _runs_model(self) -> bool:
        return False

    @cached_property
    def _move_policy(self) -> Policy:
        """The shipped one, unless another is assigned. That takes effect at the next `clear`."""
        return shipped_policy()
