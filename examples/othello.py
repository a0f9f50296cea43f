"""Othello as a small Python class, played by the tree that plays shogi. Run it to watch UCT against chance."""

from __future__ import annotations

import random

from searchers.tree import grow

Square = tuple[int, int]
DIRECTIONS = [(across, down) for across in (-1, 0, 1) for down in (-1, 0, 1) if across or down]


class Othello:
    """A state is the discs of the side to move, and those of the other. A move is a square, or None to pass."""

    def __init__(self, size: int = 8) -> None:
        self.size, middle = size, size // 2
        black = frozenset({(middle, middle - 1), (middle - 1, middle)})
        white = frozenset({(middle - 1, middle - 1), (middle, middle)})
        self.states = [(black, white)]

    @staticmethod
    def flips(square: Square, ours: frozenset[Square], theirs: frozenset[Square]) -> list[Square]:
        flipped = []
        for across, down in DIRECTIONS:
            run, (x, y) = [], square
            while (x + across, y + down) in theirs:
                x, y = x + across, y + down
                run.append((x, y))
            if (x + across, y + down) in ours:
                flipped += run
        return flipped

    def placements(self, ours: frozenset[Square], theirs: frozenset[Square]) -> list[Square]:
        squares = ((x, y) for x in range(self.size) for y in range(self.size))
        return [s for s in squares if s not in ours and s not in theirs and self.flips(s, ours, theirs)]

    def moves(self) -> list[Square] | list[None]:
        return self.placements(*self.states[-1]) or [None]

    def play(self, move: Square | None) -> None:
        ours, theirs = self.states[-1]
        won = set() if move is None else {move, *self.flips(move, ours, theirs)}
        self.states.append((theirs - won, ours | won))

    def undo(self) -> None:
        self.states.pop()

    def outcome(self) -> float | None:
        ours, theirs = self.states[-1]
        if self.placements(ours, theirs) or self.placements(theirs, ours):
            return None
        return 0.5 if len(ours) == len(theirs) else float(len(ours) > len(theirs))

    def key(self) -> tuple[frozenset[Square], frozenset[Square]]:
        return self.states[-1]

    def value(self) -> float:
        """Corners never flip, and having moves is worth more than having discs."""
        ours, theirs = self.states[-1]
        corners = {(x, y) for x in (0, self.size - 1) for y in (0, self.size - 1)}
        lead = 5 * (len(ours & corners) - len(theirs & corners))
        lead += len(self.placements(ours, theirs)) - len(self.placements(theirs, ours))
        return float(1 / (1 + 2 ** (-lead / 4)))

    def __str__(self) -> str:
        black, white = self.states[-1][:: 1 if len(self.states) % 2 else -1]
        discs = dict.fromkeys(black, "x") | dict.fromkeys(white, "o")
        return "\n".join(" ".join(discs.get((x, y), ".") for x in range(self.size)) for y in range(self.size))


def play_against_chance(size: int, mix: str, simulations: int, seed: int) -> Othello:
    """The tree plays Black."""
    game, rng = Othello(size), random.Random(seed)
    while game.outcome() is None:
        is_black = len(game.states) % 2
        game.play(grow(game, mix, simulations=simulations, branches=0).move if is_black else rng.choice(game.moves()))
    return game


if __name__ == "__main__":
    print(play_against_chance(size=6, mix="uct", simulations=200, seed=0))
