"""Which root move is played, and the two kinds of chance that vary self-play (Silver et al., 2018)."""

from __future__ import annotations

import random
from collections.abc import Sequence

from searchers.tree._walker import Walker
from searchers.tree.mix import Mix
from searchers.tree.reading import EdgeStats, preference


def add_noise(walker: Walker, mix: Mix, seed: int) -> None:
    """Dirichlet noise: independent gamma variates, as shares of their sum."""
    if mix.noise:
        rng = random.Random(f"noise {seed}")
        walker.add_noise(mix.noise, lambda: rng.gammavariate(mix.noise_alpha, 1))


def ranked(stats: Sequence[EdgeStats], by_value: bool) -> list[int]:
    """The indexes of the moves tried, best first."""
    tried = (index for index, each in enumerate(stats) if each.visits or each.proof is not None)
    return sorted(tried, key=lambda index: -preference(stats[index], by_value))


def with_drawn_first(best: list[int], stats: Sequence[EdgeStats], mix: Mix, seed: int) -> list[int]:
    """A move drawn by its visits comes first. It is never a proven loss, and never replaces a proven win."""
    playable = [index for index in best if stats[index].visits and (stats[index].proof or 0) >= 0]
    if not (mix.move_temperature and playable) or (stats[best[0]].proof or 0) > 0:
        return best
    most = max(stats[index].visits for index in playable)
    weights = [(stats[index].visits / most) ** (1 / mix.move_temperature) for index in playable]
    (drawn,) = random.Random(f"move {seed}").choices(playable, weights)
    return sorted(best, key=lambda index: index != drawn)
