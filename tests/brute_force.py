"""Mates of any length, and wins by threats, by trying all of cshogi's moves; and positions small enough for that."""

import random

import cshogi
from random_endgames import mates_within

MATE = -1


class TooLarge(Exception):
    pass


class BruteForce:
    """A position that is being looked at counts as no win. That is repeated until it finds no new one."""

    def __init__(self, sfen, most_positions):
        self.board, self.left = cshogi.Board(sfen), most_positions
        self.known = {}

    def wins(self, threats=MATE):
        """The attacker is to move."""
        return self._settled(self._attack, threats)

    def wins_after(self, moves, threats=MATE):
        """The last of the moves is the attacker's, and `threats` counts it too."""
        for move in moves[:-1]:
            self.board.push_usi(str(move))
        move = self.board.move_from_usi(str(moves[-1]))
        wins = self._settled(lambda threats, failed: self._wins_by(move, threats, failed), threats)
        for _ in moves[:-1]:
            self.board.pop()
        return wins

    def _settled(self, search, threats):
        while True:
            before, failed = len(self.known), set()
            if search(threats, failed):
                return True
            if len(self.known) == before:
                self.known.update(dict.fromkeys(failed, False))
                return False

    def _attack(self, threats, failed):
        key = (self.board.zobrist_hash(), threats)
        if key in self.known or key in failed:
            return self.known.get(key, False)
        self.left -= 1
        if self.left < 0 or len(self.board.history) > 120:
            raise TooLarge
        failed.add(key)
        moves = [*self.board.legal_moves]
        is_quick = mates_within(self.board, 3) if threats == MATE else self.wins()
        if is_quick or any(self._wins_by(move, threats, failed) for move in moves):
            failed.remove(key)
            self.known[key] = True
        return key in self.known

    def _wins_by(self, move, threats, failed):
        board, answers_check = self.board, self.board.is_check()
        board.push(move)
        wins = board.is_check()
        if not wins and threats >= 1 - answers_check:
            threats -= not answers_check
            board.push_pass()
            wins = self.wins()
            board.pop_pass()
        # Captures and the king's moves end most tries soonest.
        king = board.king_square(board.turn)
        defences = board.legal_moves if wins else ()
        for defence in sorted(defences, key=lambda m: (-cshogi.move_cap(m), cshogi.move_from(m) != king)):
            board.push(defence)
            wins = self._attack(threats if threats or board.is_check() else MATE, failed)
            board.pop()
            if not wins:
                break
        board.pop()
        return wins


def composers_length(sfen, longest):
    board = cshogi.Board(sfen)
    return next((plies for plies in range(1, longest + 1, 2) if _mates(board, plies)), None)


def _mates(board, plies):
    for move in [*board.legal_moves] if plies > 0 else ():
        board.push(move)
        mates = board.is_check() and is_mated(board, plies - 1)
        board.pop()
        if mates:
            return True
    return False


def is_mated(board, plies):
    """Futile interpositions do not count."""
    king = board.king_square(board.turn)
    for defence in [*board.legal_moves]:
        interposes = not cshogi.move_cap(defence) and cshogi.move_from(defence) != king
        board.push(defence)
        mated = _mates(board, plies - 1) or (interposes and _is_futile(board, king, cshogi.move_to(defence), plies))
        board.pop()
        if not mated:
            return False
    return True


def _is_futile(board, king, square, plies):
    def direction(origin, target):
        files, ranks = target // 9 - origin // 9, target % 9 - origin % 9
        steps = max(abs(files), abs(ranks))
        return files / steps, ranks / steps

    for move in [*board.legal_moves]:
        if cshogi.move_to(move) == square and direction(cshogi.move_from(move), square) == direction(square, king):
            after = board.copy()
            after.push(move)
            hands = [[*hand] for hand in after.pieces_in_hand]
            kind = next(i for i in range(7) if hands[board.turn][i] > board.pieces_in_hand[board.turn][i])
            hands[board.turn][kind] -= 1
            hands[after.turn][kind] += 1
            after.set_pieces(after.pieces, tuple(hands))
            after = cshogi.Board(after.sfen())
            if after.is_check() and is_mated(after, plies):
                return True
    return False


def small_problem(seed, *, attackers="PPNSSGG", with_king=False):
    """A few short-range pieces round White's king, and few in hand."""
    rng = random.Random(seed)
    while True:
        board = {(rng.randrange(2), rng.randrange(7, 9)): "k"}
        for name in rng.sample(attackers, rng.randint(1, 3)):
            board.setdefault((rng.randrange(2, 4), rng.randrange(5, 9)), "+P" if name == "P" else name)
        for name in rng.sample("lnsgp", rng.randint(0, 3)):
            board.setdefault((rng.randrange(3), rng.randrange(5, 9)), name)
        if with_king:
            board[8, 0] = "K"
            board.setdefault((rng.randrange(5, 8), rng.randrange(3)), rng.choice(["+p", "n", "+l"]))
            board = {square: "+n" if name == "n" and square[0] > 6 else name for square, name in board.items()}
        hands = rng.choice(["", "G", "S", "S", "N", "GS", "L"]) + rng.choice(["", "", "p", "g", "n"])
        rows = "/".join("".join(board.get((rank, file), "1") for file in range(9)) for rank in range(9))
        if max(map((rows + hands).lower().count, "gsn")) <= 4 and not cshogi.Board(f"{rows} w - 1").is_check():
            return cshogi.Board(f"{rows} b {hands or '-'} 1").sfen()


def distant_checks(seed):
    """A small problem with a rook or a bishop for the attacker, and pieces for the defender to interpose."""
    rows, _, hands, _ = small_problem(seed).split()
    held = [kind for kind in hands if kind.isupper()][: seed % 2]
    return f"{rows} b {'RB'[seed // 2 % 2]}{''.join(held)}{('p', 'r', 'b2p')[seed % 3]} 1"
