"""Seeded endgames for the mate solver, and cshogi's opinion of them."""

import random
from collections import Counter

import cshogi

_SET = "P" * 18 + "LLLLNNNNSSSSGGGGBBRR"


def endgame(seed):
    """An SFEN with a few pieces round White's king. Black is to move, and has no king."""
    rng = random.Random(seed)
    while True:
        box = [*_SET[14:]]
        rng.shuffle(box)
        king = (rng.randrange(3), rng.randrange(5, 9))
        board = {king: "k"}
        for _ in range(rng.randint(3, 9)):
            kind, black = box.pop(), rng.random() < 0.5
            rank, file = square = (rng.randrange(6), rng.randrange(3, 9))
            name = kind if black else kind.lower()
            is_stuck = black and rank < {"P": 1, "L": 1, "N": 2}.get(kind, 0)
            is_doubled = kind == "P" and any(board.get((other, file)) == name for other in range(9))
            promoted = kind != "G" and (is_stuck or is_doubled or rng.random() < 0.3)
            board.setdefault(square, "+" * promoted + name)
        own = Counter(box.pop() for _ in range(rng.randint(0, 4)))
        theirs = Counter(box[: rng.choice((0, 2, len(box)))])
        hands = "".join(f"{n}{kind}" for kind, n in own.items()) + "".join(f"{n}{k.lower()}" for k, n in theirs.items())
        rows = "/".join("".join(board.get((rank, file), "1") for file in range(9)) for rank in range(9))
        if not cshogi.Board(f"{rows} w - 1").is_check():
            return cshogi.Board(f"{rows} b {hands or '-'} 1").sfen()


def mates_within(board, plies):
    """By trying everything."""
    for check in [*board.legal_moves]:
        board.push(check)
        mates = board.is_check() and all(_still_mated(board, move, plies - 2) for move in [*board.legal_moves])
        board.pop()
        if mates:
            return True
    return False


def _still_mated(board, evasion, plies):
    board.push(evasion)
    mated = plies > 0 and mates_within(board, plies)
    board.pop()
    return mated


def assert_mates(sfen, line):
    board = cshogi.Board(sfen)
    for ply, move in enumerate(map(str, line)):
        assert move in map(cshogi.move_to_usi, board.legal_moves), (sfen, ply, move)
        board.push_usi(move)
        assert ply % 2 or board.is_check(), (sfen, ply, move)
    assert len(line) % 2 and not [*board.legal_moves], sfen
