"""The attack features as docs/formats.md words them, square by square, to check the engine against."""

from collections import defaultdict

KINDS = ["P", "L", "N", "S", "B", "R", "G", "K", "+P", "+L", "+N", "+S", "+B", "+R"]
_DIAGONAL, _STRAIGHT = [(1, 1), (1, -1), (-1, 1), (-1, -1)], [(0, 1), (0, -1), (1, 0), (-1, 0)]
_GOLD = [*_STRAIGHT, (1, -1), (-1, -1)]
_STEPS = {"P": [(0, -1)], "N": [(1, -2), (-1, -2)], "S": [*_DIAGONAL, (0, -1)], "K": _DIAGONAL + _STRAIGHT}
_STEPS |= {"+B": _STRAIGHT, "+R": _DIAGONAL} | dict.fromkeys(["G", "+P", "+L", "+N", "+S"], _GOLD)
_SLIDES = {"L": [(0, -1)], "B": _DIAGONAL, "+B": _DIAGONAL, "R": _STRAIGHT, "+R": _STRAIGHT}
_MAJORS = ["B", "R", "+B", "+R"]


def _reached(on, enemy, kind, square):
    for directions, distance in ((_STEPS.get(kind, []), 1), (_SLIDES.get(kind, []), 8)):
        for files, ranks in directions:
            for steps in range(1, distance + 1):
                file, rank = square // 9 + steps * files, square % 9 + steps * (-ranks if enemy else ranks)
                if not (0 <= file < 9 and 0 <= rank < 9):
                    break
                yield 9 * file + rank
                if 9 * file + rank in on:
                    break


def _worth(kind):
    return 0 if kind == "P" else 1 if kind in ("L", "N") else 3 if kind in (*_MAJORS, "K") else 2


def attack_features(board, hands):
    """`board` lists (is enemy, kind, square) as the perspective sees it, and `hands` (is enemy, kind, nth)."""
    on = {square: (enemy, kind) for enemy, kind, square in board}
    attackers = defaultdict(list)
    for enemy, kind, square in board:
        for target in _reached(on, enemy, kind, square):
            attackers[enemy, target].append(kind)

    def control(by, square):
        kinds = attackers[by, square]
        return 8 * min(len(attackers[1 - by, square]), 2) + 4 * (len(kinds) > 1) + min(map(_worth, kinds))

    def safe_moves(enemy, kind, square):
        targets = (target for target in _reached(on, enemy, kind, square) if not attackers[1 - enemy, target])
        return [target for target in targets if target not in on or on[target][0] != enemy]

    def third(enemy, square):
        return (8 - square % 9 if enemy else square % 9) // 3

    for enemy, kind, square in board:
        is_attacked = bool(attackers[1 - enemy, square])
        if is_attacked and kind != "K":
            yield 4612 + 24 * (3 * (14 * enemy + KINDS.index(kind)) + third(enemy, square)) + control(1 - enemy, square)
        if kind in _MAJORS:
            moves = safe_moves(enemy, kind, square)
            promotes = any(third(enemy, target) == 0 for target in moves)
            yield 8788 + 4 * (10 * (4 * enemy + _MAJORS.index(kind)) + min(len(moves), 9)) + 2 * promotes + is_attacked

    for king in (square for enemy, kind, square in board if kind == "K" and not enemy):
        for square in range(81):
            files, ranks = square // 9 - king // 9, square % 9 - king % 9
            if abs(files) <= 2 and -3 <= ranks <= 2 and square != king and attackers[1, square]:
                occupant = 1 + on[square][0] if square in on else 0
                yield 6628 + 24 * (3 * (6 * (files + 2) + ranks + 3) + occupant) + control(1, square)

        def is_safe_drop(square):
            return square not in on and attackers[0, square] in ([], ["K"] if attackers[1, square] else [])

        checks = sum(
            1 << bit
            for bit, kind in enumerate("LNSBRG")
            if (1, kind, 0) in hands and any(map(is_safe_drop, _reached(on, 0, kind, king)))
        )
        yield 9108 + 64 * min(len(safe_moves(0, "K", king)), 3) + checks
