"""The parts of a tree search, and the USI options that choose them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from searchers.options import Combo, Option, Spin
from searchers.tree.hooks import BackupHook, LeafHook, PriorHook, SelectionHook

Hook = Callable[..., Any]

_PRESET = "preset"
_NO_NEGLECT = 30_000

# The order of `leaf`, `expansion` and `exploration` is that of _parts.pxd. Synonyms come last.
_CHOICES = {
    "leaf": ("playout", "cut-playout", "rule-playout", "evaluate", "quiescence", "alphabeta", "network"),
    "expansion": ("one", "all", "delayed", "never"),
    "backup": ("mean", "minimax", "blend"),
    "exploration": ("ucb1", "none", "fading", "annealed", "priors", "even", "deepening", "puct"),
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
    "leaf_depth": (1, 20, 1),
    "margin": (1, 30_000, 1),
    "neglect": (1, _NO_NEGLECT, 1),
    "temperature": (1, 10_000, 1),
    "batch": (1, 4096, 1),
    "noise": (0, 1, 100),
    "noise_alpha": (0.01, 100, 100),
    "move_temperature": (0, 100, 100),
}
# The parts that can be hooks, in the order of _hooks.pxd, each with the base of a compiled one.
_ROLES: dict[str, tuple[type, ...]] = {
    "selection": (SelectionHook,),
    "prior": (PriorHook,),
    "leaf": (LeafHook,),
    "backup": (BackupHook,),
    "network": (),
    "encode": (),
    "label": (),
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
    "expand_after": "Visits before a node, with expansion `delayed`; with exploration `deepening`, plies of depth.",
    "playout_depth": "Plies of a playout that is cut short.",
    "leaf_depth": "Plies of leaf `alphabeta`.",
    "margin": "A move this far below the best gets only a bound.",
    "neglect": "Policy cut-off: a quiet move this many times less likely than the best is estimated; 30,000 is never.",
    "temperature": "A move this much worse gets 1/e of the prior with `puct`, and a ply less with `deepening`.",
    "batch": "The most leaves in one call of a [network](puct.md#batches).",
    "noise": "The share of [Dirichlet noise](puct.md#self-play) in the root's priors, in percent.",
    "noise_alpha": "That noise's alpha, in hundredths.",
    "move_temperature": "Play a move by chance, in proportion to its visits to the power of 100 over this.",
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

    docs/trees.md describes the choices, docs/hooks.md the parts that can be functions, and docs/puct.md the network.
    """

    leaf: str | Hook | LeafHook = "playout"
    expansion: str = "one"
    backup: str | Hook | BackupHook = "mean"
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
    selection: Hook | SelectionHook | None = None
    prior: Hook | PriorHook | None = None
    network: Hook | None = None
    encode: Hook | None = None
    label: Hook | None = None
    batch: int = 32
    noise: float = 0.0
    noise_alpha: float = 0.15
    move_temperature: float = 0.0

    def __post_init__(self) -> None:
        hooks = {part: hook for part, hook in self._hooks().items() if hook is not None}
        for part, hook in hooks.items():
            if isinstance(hook, type):
                raise ValueError(f"{part} is a function or an instance, not the class {hook.__name__}")
            if not (callable(hook) or isinstance(hook, _ROLES[part])):
                raise ValueError(f"{part} is a function{' or a name' if part in _CHOICES else ''}, not {hook!r}")
        for part, choices in _CHOICES.items():
            if part not in hooks and getattr(self, part) not in choices:
                raise ValueError(f"{part} is one of {', '.join(choices)}, not {getattr(self, part)!r}")
        for part, (least, most, _) in _NUMBERS.items():
            if not least <= getattr(self, part) <= most:
                raise ValueError(f"{part} is from {least} to {most}, not {getattr(self, part)!r}")
        if fault := self._nonsense() or self._nonsense_of_hooks():
            raise ValueError(fault)

    def _nonsense(self) -> str | None:
        if self.expansion in ("delayed", "never") and isinstance(self.leaf, str) and self.leaf not in _RANDOM_LEAVES:
            return f"expansion {self.expansion} needs a random leaf: {self.leaf} gives the same value at every visit"
        if self.backup == "minimax" and self.leaf == "playout":
            return "backup minimax makes no sense with leaf playout: one lucky playout would count as a sure win"
        if self.descent == "depth-first" and self.backup != "mean":
            return f"descent depth-first counts wins and visits, so it needs backup mean, not {self._name_of('backup')}"
        if self.descent == "depth-first" and self.exploration in ("priors", "puct", "even"):
            return f"descent depth-first compares UCB1 values, so it cannot use exploration {self.exploration}"
        return None

    def _nonsense_of_hooks(self) -> str | None:
        weighs_priors = self.exploration in ("priors", "puct") or self.selection is not None
        if self.descent == "depth-first" and self.selection is not None:
            return "descent depth-first compares UCB1 values, so it cannot use a selection hook"
        if self.noise and not weighs_priors:
            return f"noise changes the priors, which exploration {self.exploration} does not weigh"
        if self.prior is not None and self.expansion == "all" and not weighs_priors:
            return f"with expansion all, exploration {self.exploration} has no use for a prior hook"
        if self.network is None:
            return None if self.encode is None and self.label is None else "encode and label need a network"
        if (self.leaf, self.expansion, self.descent) != ("network", "one", "root"):
            return "a network needs leaf network, expansion one and descent root"
        return None if self.prior is None else "a network gives the priors, so it cannot have a prior hook"

    def _hooks(self) -> dict[str, Any]:
        """None for a part that is built in."""
        parts = {part: getattr(self, part) for part in _ROLES}
        return {part: None if part in _CHOICES and isinstance(hook, str) else hook for part, hook in parts.items()}

    def _name_of(self, part: str) -> str:
        """Of the choice, or of the hook."""
        choice = getattr(self, part)
        return choice if isinstance(choice, str) else str(getattr(choice, "__name__", type(choice).__name__))

    def _describe_hook(self, part: str) -> str:
        return f"the {part}{'' if part == 'network' else ' hook'} {self._name_of(part)}"

    @property
    def _chooses_by_value(self) -> bool:
        """A mean is trusted for its visits, if the visits were free to follow it."""
        return self.backup == "minimax" or (self.exploration in ("none", "even") and self.selection is None)

    @property
    def _scores_by_evaluation(self) -> bool:
        return self.leaf != "playout" and self.network is None

    @property
    def _exploration(self) -> str:
        """Deepening needs certain other parts. An option that replaces one of them leaves annealed UCB1."""
        parts = (self.leaf, self.expansion, self.backup, self.selection)
        if self.exploration == "deepening" and parts != ("alphabeta", "all", "minimax", None):
            return "annealed"
        return _SYNONYMS.get(self.exploration, self.exploration)

    def _parts(self) -> dict[str, float]:
        """The fields of the struct in _parts.pxd."""
        leaves = _CHOICES["leaf"]
        is_delayed = self.expansion == "delayed" or self._exploration == "deepening"
        return {
            "leaf": leaves.index(self.leaf) if isinstance(self.leaf, str) else len(leaves),
            "expansion": _CHOICES["expansion"].index(self.expansion),
            "exploration": _CHOICES["exploration"].index(self._exploration),
            "depth_first": self.descent == "depth-first",
            "playout_depth": self.playout_depth,
            "leaf_depth": self.leaf_depth,
            "expand_after": self.expand_after if is_delayed else int(self.expansion != "all"),
            "minimax_share": 1 if self.backup == "minimax" else self.blend if self.backup == "blend" else 0,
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
    if "exploration" in changes:
        changes["selection"] = None
    if changes.get("leaf", "network") != "network":
        changes |= {"network": None, "encode": None, "label": None}
    return replace(mix, **changes)


def parts_by_name(mix: Mix) -> dict[str, str]:
    """The parts that tell one tree from another, for a caption."""
    leaf, rule = "leaf" if mix.network is None else "network", "exploration" if mix.selection is None else "selection"
    return {part: mix._name_of(part) for part in (leaf, "backup", rule, *([] if mix.prior is None else ["prior"]))}
