"""The parts of YaneuraOu's networks, by the names that it gives them: feature sets, bucket rules and layers.

A new feature set is a row here and one in `features.pyx`. A new rule for kings or hands is a row here.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

MAX_WIDTH = 16384
MAX_LAYER = 1024


class FeatureSet(NamedTuple):
    size: int
    hash: int
    numbering: int
    """As in `features.pxd`."""


FEATURE_SETS = {
    "halfkp": FeatureSet(81 * 1548, 0x5D69D5B8, 1),
    "halfkpe9": FeatureSet(9 * 81 * 1548, 0x5D69D5B8, 1),  # HalfKP, for each of 3 by 3 counts of attackers
    "kp": FeatureSet(1710, 0x3F5717FF, 2),
    "ka2": FeatureSet(1791, 0x97D5765E, 2),  # a king has two features, whose weights are added up as it is loaded
    "halfkpvm": FeatureSet(45 * 1548, 0x0B6B1D9A, 3),
    "halfka1": FeatureSet(81 * 1710, 0x5F134CB8, 4),
    "halfka2": FeatureSet(81 * 1629, 0x5F234CB8, 5),
    "halfkahm1": FeatureSet(45 * 1710, 0x7F134CB8, 6),
    "halfkahm2": FeatureSet(45 * 1629, 0x7F234CB8, 7),
}

# A king's zone, from its file and rank as its own side sees them. Its back rank is 8.
KING_RULES: Mapping[str, Callable[[int, int], int]] = {
    "": lambda file, rank: 0,
    "k3k3": lambda file, rank: rank // 3,
    "k9k9": lambda file, rank: rank,
    "k9k9z": lambda file, rank: rank // 3 if rank < 7 else 3 + 3 * (rank - 7) + file // 3,
    "k13k13z": lambda file, rank: rank if rank < 7 else 7 + 3 * (rank - 7) + file // 3,
    "k21k21": lambda file, rank: rank // 3 if rank < 7 else 3 + 9 * (rank - 7) + file,
    "k29k29": lambda file, rank: rank // 3 if rank < 6 else 2 + 9 * (rank - 6) + file,
}


class HandRule(NamedTuple):
    """A hand's zone has a bit for each group of which it holds a piece. Or it is a quarter of its points, up to 7."""

    groups: tuple[str, ...] = ()
    points: Mapping[str, int] = {}

    @property
    def zones(self) -> int:
        return 8 if self.points else 1 << len(self.groups)


HAND_RULES = {
    "": HandRule(),
    "hand4": HandRule(("B",)),
    "hand16": HandRule(("P", "B")),
    "hand64": HandRule(("PLN", "SGR", "B")),
    "hand64z": HandRule(points={"P": 1, "L": 2, "N": 2, "S": 3, "G": 3, "B": 5, "R": 5}),
    "hand256": HandRule(("PLN", "SG", "B", "R")),
    "hand1024": HandRule(("P", "LN", "SG", "B", "R")),
}
PROGRESS_RULES = {"": 1, **{f"progress{buckets}": buckets for buckets in (2, 3, 4, 8, 16, 32)}}

# YaneuraOu's editions whose names do not spell their shapes.
_EDITIONS = {
    "nnue": "halfkp_256x2_32_32",
    "kp256": "kp_256x2_32_32",
    "halfkpe9": "halfkpe9_256x2_32_32",
    "sfnn1536": "sfnn_halfkahm2_1536_15_32_k3k3",
    "sfnn_1536": "sfnn_halfkahm2_1536_15_32_k3k3",
}
_N = r"([0-9]{1,6})"
_CLASSIC = re.compile(rf"([a-z0-9]+)_{_N}x2_{_N}_{_N}")
_SFNN = re.compile(rf"sfnn_([a-z0-9]+)_{_N}_{_N}_{_N}(?:_c{_N}_s{_N}x{_N})?((?:_[a-z0-9]+)*)")


class Architecture(NamedTuple):
    """`width` is that of one accumulator, and `first` and `second` those of the hidden layers."""

    features: str
    width: int
    first: int
    second: int
    is_sfnn: bool = False
    hands: str = ""
    kings: str = ""
    progress: str = ""
    common: int = 0
    shards: int = 0
    """With these, each output of the first layer sees only the `common` inputs, and one shard of the others."""

    @property
    def inputs(self) -> int:
        """Of the first layer."""
        return self.width if self.is_sfnn else 2 * self.width

    @property
    def has_shortcut(self) -> bool:
        return self.is_sfnn and self.first % 8 == 7

    @property
    def layers(self) -> list[tuple[int, int]]:
        """The inputs and outputs of each."""
        hidden = 2 * self.first if self.is_sfnn else self.first
        return [(self.inputs, self.first + self.has_shortcut), (hidden, self.second), (self.second, 1)]

    @property
    def king_zones(self) -> list[int]:
        return [KING_RULES[self.kings](*divmod(square, 9)) for square in range(81)]

    @property
    def stacks(self) -> int:
        return (HAND_RULES[self.hands].zones * (max(self.king_zones) + 1)) ** 2 * PROGRESS_RULES[self.progress]

    def __str__(self) -> str:
        if not self.is_sfnn:
            return f"{self.features}_{self.width}x2_{self.first}_{self.second}"
        shards = f"c{self.common}_s{(self.width - self.common) // self.shards}x{self.shards}" if self.shards else ""
        parts = (self.features, self.width, self.first, self.second, shards, self.hands, self.kings, self.progress)
        return "_".join(map(str, ("SFNN", *filter(None, parts))))


def parse_architecture(name: str) -> Architecture:
    """From YaneuraOu's spelling, that of `YANEURAOU_EDITION` too. Raises ValueError."""
    text = name.strip().lower().replace("-", "_").removeprefix("yaneuraou_engine_").removeprefix("nnue_")
    text = _EDITIONS.get(text, text).replace("halfkp_vm", "halfkpvm").replace("halfka_hm", "halfkahm")
    text = re.sub(r"king(\d+)(z?)(?:one)?_by_king\1\2(?:one)?", r"k\1k\1\2", text)
    if found := _CLASSIC.fullmatch(text):
        architecture = Architecture(found[1], int(found[2]), int(found[3]), int(found[4]))
    elif found := _SFNN.fullmatch(text):
        width, first, second, common, shard, shards = (int(number or 0) for number in found.groups()[1:-1])
        hands, kings, progress = _rules(name, found[8].split("_")[1:])
        architecture = Architecture(found[1], width, first, second, True, hands, kings, progress, common, shards)
        if found[5] and (not shard * shards or common + shard * shards != width or architecture.layers[0][1] % shards):
            raise ValueError(f"the shards of {name} do not divide its first layer")
        if first % 8 not in (0, 7) or width % 2:
            raise ValueError(f"{name} is no SFNN, whose width is even, and whose first layer has 8n or 8n - 1 outputs")
    else:
        raise ValueError(f"'{name}' is no architecture such as halfkp_512x2-8-64 or SFNN_halfka2_1024_7_64_k3k3")
    if architecture.features not in FEATURE_SETS:
        raise ValueError(f"the features of {name} are none of {', '.join(FEATURE_SETS)}")
    if not (0 < architecture.width <= MAX_WIDTH and all(0 < size <= MAX_LAYER for size in architecture[2:4])):
        raise ValueError(f"{name} is not from 1 to {MAX_WIDTH} wide, with hidden layers from 1 to {MAX_LAYER}")
    return architecture


def _rules(name: str, words: list[str]) -> list[str]:
    kinds = (HAND_RULES, KING_RULES, PROGRESS_RULES)
    rules = [next((word for word in words if word in kind), "") for kind in kinds]
    if len(words) > sum(map(bool, rules)):
        known = "; ".join(" ".join(filter(None, kind)) for kind in kinds)
        raise ValueError(f"{name} may end in one bucket rule of each of these kinds: {known}")
    return rules
