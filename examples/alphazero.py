"""A toy AlphaZero: a small network learns Hex from the games that `puct` plays with it. It needs the extra `train`."""

from __future__ import annotations

import argparse
import copy

import numpy as np
import torch

from searchers.tree import Mix, Player, play_match

SIZE = 5
CELLS = SIZE * SIZE
NEIGHBOURS = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, -1), (-1, 1)]


class Hex:
    """The side to move is 1, and joins top and bottom. The board is turned over at each move to keep it so."""

    def __init__(self) -> None:
        self.boards = [np.zeros((SIZE, SIZE), np.int8)]

    def moves(self) -> list[int]:
        return np.flatnonzero(self.boards[-1] == 0).tolist()

    def play(self, move: int) -> None:
        board = self.boards[-1].copy()
        board.flat[move] = 1
        self.boards.append(-board.T)

    def undo(self) -> None:
        self.boards.pop()

    def outcome(self) -> float | None:
        """A loss, if the other side has joined left and right."""
        stones = {divmod(cell, SIZE) for cell in np.flatnonzero(self.boards[-1] < 0).tolist()}
        reached = [stone for stone in stones if stone[1] == 0]
        for row, column in reached:
            near = {(row + down, column + across) for down, across in NEIGHBOURS}
            reached += (near & stones) - {*reached}
        return 0 if any(column == SIZE - 1 for _, column in reached) else None

    def key(self) -> bytes:
        return self.boards[-1].tobytes()


def encode(game: Hex) -> np.ndarray:
    return np.concatenate([game.boards[-1].flat == stone for stone in (1, -1)])


def player(network: torch.nn.Module, simulations: int, seed: int = 0, **parts: float) -> Player:
    @torch.no_grad()
    def call(inputs: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = network(torch.from_numpy(inputs))
        return outputs[:, :CELLS], outputs[:, CELLS].sigmoid()

    mix = Mix(leaf="network", exploration="puct", network=call, encode=encode, batch=8, **parts)
    return Player(mix, simulations=simulations, seed=seed, megabytes=8)


def self_play(searcher: Player) -> list[np.ndarray]:
    """A row for each position: the network's input, each move's share of the visits, and the mover's result."""
    game, seen = Hex(), []
    while game.outcome() is None:
        move, visits = searcher(game), np.zeros(CELLS)
        visits[[*searcher.visits]] = [*searcher.visits.values()]
        # A win that is proven at once has few visits.
        visits[move] += 1 if searcher.value < 1 else 1000
        seen.append((encode(game), visits / visits.sum()))
        game.play(move)
    return [np.hstack([*each, (len(seen) - ply) % 2]) for ply, each in enumerate(seen)]


def train(network: torch.nn.Module, optimiser: torch.optim.Optimizer, rows: torch.Tensor, steps: int) -> None:
    for _ in range(steps):
        inputs, shares, results = rows[torch.randint(len(rows), (128,))].split([2 * CELLS, CELLS, 1], 1)
        logits, values = network(inputs).split([CELLS, 1], 1)
        loss = torch.nn.functional.cross_entropy(logits, shares)
        loss += torch.nn.functional.binary_cross_entropy_with_logits(values, results)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--games", type=int, default=100, help="of self-play a round, and of its match")
    flags = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    layers = [torch.nn.Linear(2 * CELLS, 128), torch.nn.ReLU(), torch.nn.Linear(128, CELLS + 1)]
    network, rows = torch.nn.Sequential(*layers), []
    untrained, optimiser = copy.deepcopy(network), torch.optim.AdamW(network.parameters(), 0.003, weight_decay=0.1)
    for number in range(1, flags.rounds + 1):
        searcher = player(network, 48, seed=number, noise=0.25, noise_alpha=0.5, move_temperature=1)
        rows += [row for _ in range(flags.games) for row in self_play(searcher)]
        train(network, optimiser, torch.tensor(np.array(rows[-8000:]), dtype=torch.float32), 2 * flags.games)
        score = play_match(Hex(), player(network, 16), player(untrained, 16), flags.games, seed=number)
        print(f"round {number}, against the untrained network: {score}", flush=True)


if __name__ == "__main__":
    main()
