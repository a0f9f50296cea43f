"""Network files with random weights, and slow, plain readings of the formats to check the engine against."""

import struct

import numpy as np
from plain_attack_features import KINDS, attack_features

from cython_ext import Color
from cython_ext.nnue.files import network_bytes

_SQUARES = [f"{file}{rank}" for file in range(1, 10) for rank in "abcdefghi"]
_OUR_HAND = {"P": 0, "L": 18, "N": 22, "S": 26, "B": 30, "R": 32, "G": 34}
_THEIR_HAND = {"P": (1, 20), "L": (39, 44), "N": (49, 54), "S": (59, 64), "G": (69, 74), "B": (79, 82), "R": (85, 88)}
_THEIR_BOARD = {"P": 90, "L": 252, "N": 414, "S": 576, "B": 900, "+B": 1062, "R": 1224, "+R": 1386, "K": 1548}


def _seen(position, view):
    """(is enemy, kind, square) on the board, (is enemy, kind, nth) in hand, and the view's king."""
    board = [
        (int(piece.islower() != bool(view)), piece.upper(), 80 - square if view else square)
        for square, piece in enumerate(map(position.piece_at, _SQUARES))
        if piece
    ]
    hands = [
        (int(side != view), kind, nth) for side in Color for kind, n in position.hand(side).items() for nth in range(n)
    ]
    return board, hands, next((square for enemy, kind, square in board if kind == "K" and not enemy), 44)


class Ours:
    def __init__(self, width=96, features=9364):
        rng = np.random.default_rng(1)
        self.biases, self.weights = rng.integers(-50, 200, width), rng.integers(-30, 31, (features, width))
        self.output = rng.integers(-127, 128, 2 * width)
        body = b"".join(part.astype("<i2").tobytes() for part in (self.biases, self.weights, self.output))
        self.file = network_bytes(width, 600, body + struct.pack("<i", -777))

    @staticmethod
    def inputs(position, view):
        board, hands, king = _seen(position, view)
        if king >= 45:
            board = [(enemy, kind, 9 * (8 - square // 9) + square % 9) for enemy, kind, square in board]
            king = 9 * (8 - king // 9) + king % 9
        inputs = [1172 * enemy + 1134 + _OUR_HAND[kind] + nth for enemy, kind, nth in hands]
        for enemy, kind, square in board:
            inputs.append(1172 * enemy + 81 * KINDS.index(kind) + square)
            files, ranks = square // 9 - king // 9, square % 9 - king % 9
            if max(abs(files), abs(ranks)) <= 4:
                inputs.append(2344 + 1134 * enemy + 81 * KINDS.index(kind) + 9 * (files + 4) + ranks + 4)
        return [*inputs, *attack_features(board, hands)]

    def score(self, position):
        views = (position.turn, 1 - position.turn)
        inputs = [[number for number in self.inputs(position, view) if number < len(self.weights)] for view in views]
        sums = np.concatenate([self.biases + self.weights[numbers].sum(0) for numbers in inputs])
        return int((int(sums.clip(0, 255) ** 2 @ self.output / 255) - 777) * 600 / (255 * 64))


class Theirs:
    def __init__(self, half_kp):
        rng = np.random.default_rng(2)
        self.half_kp = half_kp
        self.biases = rng.integers(-60, 100, 256, np.int16)
        self.weights = rng.integers(-16, 17, (125388 if half_kp else 1710, 256), np.int16)
        self.layers = [
            (rng.integers(-2000, 4000, outputs), rng.integers(-bound, bound, (outputs, inputs)))
            for outputs, inputs, bound in ((32, 512, 8), (32, 32, 40), (1, 32, 128))
        ]
        hashes = (0x3E5AA6EE, 0x5D69D7B8) if half_kp else (0x5C6464A9, 0x3F5715FF)
        self.file = b"".join(
            [
                struct.pack("<3I4sI", 0x7AF32F16, hashes[0], 4, b"test", hashes[1]),
                self.biases.tobytes(),
                self.weights.tobytes(),
                struct.pack("<I", 0x63337156),
                *(biases.astype("<i4").tobytes() + weights.astype("i1").tobytes() for biases, weights in self.layers),
            ]
        )

    def inputs(self, position, view):
        board, hands, king = _seen(position, view)
        numbers = [_THEIR_BOARD.get(kind, 738) + 81 * enemy + square for enemy, kind, square in board]
        numbers += [_THEIR_HAND[kind][enemy] + nth for enemy, kind, nth in hands]
        numbers += [0] * (38 - sum(number < 1548 for number in numbers))
        return [1548 * king + number for number in numbers if number < 1548] if self.half_kp else numbers

    def score(self, position):
        views = (position.turn, 1 - position.turn)
        values = np.concatenate([self.biases + self.weights[self.inputs(position, view)].sum(0) for view in views]) << 6
        for biases, weights in self.layers:
            values = biases + weights @ (values >> 6).clip(0, 127)
        return int(values[0] / 16)
