"""The parts of a tree search, and the USI options that choose them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from searchers.options import Combo, Option, Spin

_PRESET = "preset"
_NO_NEGLECT = 30_000

# The order of `leaf`, `expansion` and `exploration` is that of _parts.pxd. Synonyms come last.
_CHOICES = {
    "leaf": ("playout", "cut-playout", "rule-playout", "evaluate", "quiescence", "alphabeta"),
    "expansion": ("one", "all", "delayed", "never"),
    "backup": ("mean", "minimax", "blend"),
    "exploration": ("ucb1", "none", "fading", "annealed", "priors", "even", "puct"),
    "descent": ("root", "depth-first"),
    "threads": ("shared", "separate"),
}
_SYNONYMS = {"puct": "priors"}
# Each number's range, and how many units of its USI option make 1.
_NUMBERS = {
    "c": (0.001, 100, 1000),
    "blend": (0.01, 1, 100),
    "expand_after": (1, 100_000, 1),
    "playout_depth": (1, 512, 1),
    "leaf_depth": (1, 4, 1),
    "margin": (1, 30_000, 1),
    "neglect": (1, _NO_NEGLECT, 1),
    "temperature": (1, 10_000, 1),
}
_RANDOM_LEAVES = ("playout", "cut-playout")


def _option_name(part: str) -> str:
    return "Tree" + part.title().replace("_", "")


_ABOUT = {
    "leaf": "How a [tree](trees.md#the-parts) values a leaf. `preset`, and 0 below, keep the searcher's own part.",
    "expansion": "When a position gets a node.",
    "backup": "How values are backed up.",
    "exploration": "How a move is selected on the way down. `priors` is an alias of `puct`.",
    "descent": "Where a simulation starts.",
    "threads": "One tree for all threads, or one each.",
    "c": "The weight of exploration, in thousandths.",
    "blend": "The minimax value's share in backup `blend`, in percent.",
    "expand_after": "Visits before a node, with expansion `delayed`.",
    "playout_depth": "Plies of a playout that is cut short.",
    "leaf_depth": "Plies of leaf `alphabeta`.",
    "margin": "A move this far below the best gets only a bound.",
    "neglect": "Policy cut-off: a quiet move this many times less likely than the best is estimated; 30,000 is never.",
    "temperature": "With exploration `puct`, a move that scores this much less gets 1/e of the prior.",
}
OPTIONS: tuple[Option, ...] = (
    *(Combo(_option_name(part), _PRESET, (_PRESET, *words), about=_ABOUT[part]) for part, words in _CHOICES.items()),
    *(
        Spin(_option_name(part), 0, 0, round(most * units), about=_ABOUT[part])
        for part, (_, most, units) in _NUMBERS.items()
    ),
)


@dataclass(frozen=True, kw_only=True)
class Mix:
    """One choice of each part; the default is plain UCT. Raises ValueError for a mix that makes no sense.

    docs/trees.md describes the choices.
    """

    leaf: str = "playout"
    expansion: str = "one"
    backup: str = "mean"
    exploration: str = "ucb1"
    descent: str = "root"
    threads: str = "shared"
    c: float = 1.0
    blend: float = 0.5
    expand_after: int = 8
    playout_depth: int = 8
    leaf_depth: int = 2
    margin: int = 30_000
    neglect: int = _NO_NEGLECT
    temperature: int = 150

    def __post_init__(self) -> None:
        for part, choices in _CHOICES.items():
            if getattr(self, part) not in choices:
                raise ValueError(f"{part} is one of {', '.join(choices)}, not {getattr(self, part)!r}")
        for part, (least, most, _) in _NUMBERS.items():
            if not least <= getattr(self, part) <= most:
                raise ValueError(f"{part} is from {least} to {most}, not {getattr(self, part)!r}")
        if fault := self._nonsense():
            raise ValueError(fault)

    def _nonsense(self) -> str | None:
        if self.expansion in ("delayed", "never") and self.leaf not in _RANDOM_LEAVES:
            return f"expansion {self.expansion} needs a random leaf: {self.leaf} gives the same value at every visit"
        if self.backup == "minimax" and self.leaf == "playout":
            return "backup minimax makes no sense with leaf playout: one lucky playout would count as a sure win"
        if self.descent == "depth-first" and self.backup != "mean":
            return f"descent depth-first counts wins and visits, so it needs backup mean, not {self.backup}"
        if self.descent == "depth-first" and self.exploration in ("priors", "puct", "even"):
            return f"descent depth-first compares UCB1 values, so it cannot use exploration {self.exploration}"
        return None

    @property
    def _chooses_by_value(self) -> bool:
        """A mean is trusted for its visits, if the visits were free to follow it."""
        return self.backup == "minimax" or self.exploration in ("none", "even")

    def _parts(self) -> dict[str, float]:
        """The fields of the struct in _parts.pxd."""
        choices = {part: getattr(self, part) for part in ("leaf", "expansion", "exploration")}
        return {
            **{part: _CHOICES[part].index(_SYNONYMS.get(choice, choice)) for part, choice in choices.items()},
            "depth_first": self.descent == "depth-first",
            "playout_depth": self.playout_depth,
            "leaf_depth": self.leaf_depth,
            "expand_after": {"all": 0, "delayed": self.expand_after}.get(self.expansion, 1),
            "minimax_share": {"mean": 0, "minimax": 1}.get(self.backup, self.blend),
            "c": self.c,
            "margin": self.margin,
            "policy_cutoff": 0 if self.neglect == _NO_NEGLECT else self.neglect,
            "temperature": self.temperature,
        }


def with_settings(mix: Mix, settings: Mapping[str, Any]) -> Mix:
    """With the parts that the `Tree...` options choose. `preset` and 0 leave a part as it is."""
    given = {part: settings.get(_option_name(part)) for part in (*_CHOICES, *_NUMBERS)}
    changes = {part: value for part, value in given.items() if value not in (None, 0, _PRESET)}
    for part in changes.keys() & _NUMBERS.keys():
        if (units := _NUMBERS[part][2]) > 1:
            changes[part] /= units
    return replace(mix, **changes)
