"""Checks all that the engine says in answer to one `go`. The rules are cshogi's, and not our own."""

import re
from typing import NamedTuple

import cshogi

_INFO = re.compile(
    r"info depth \d+ seldepth \d+ multipv (\d+) score (cp|mate) (-?\d+)( lowerbound| upperbound)? "
    r"time \d+ nodes \d+ nps \d+ hashfull \d+(?: pv (.+))?"
)
_OTHER = re.compile(r"info string [ -~]*|info time \d+ nodes \d+ nps \d+ hashfull \d+")
# From here on, the search's scores are codes.
_INTERNAL = 27_000


class Info(NamedTuple):
    rank: int
    cp: int | None
    mate: int | None
    bound: str | None
    pv: list[str]

    @property
    def worth(self):
        return self.cp if self.mate is None else (10**6 - abs(self.mate)) * (1 if self.mate > 0 else -1)


def blocks_of(lines):
    """Each run of lines from `multipv 1` on."""
    blocks = []
    for rank, kind, score, bound, pv in (found.groups() for found in map(_INFO.fullmatch, lines) if found):
        scores = (int(score), None) if kind == "cp" else (None, int(score))
        blocks += [[]] if rank == "1" else []
        blocks[-1].append(Info(int(rank), *scores, bound, (pv or "").split()))
    return blocks


def complaints(position, lines, *, chooses_freely=False, searchmoves=()):
    """`position` is the text after that word. A level or a book `chooses_freely`."""
    found = [f"malformed: {line}" for line in lines[:-1] if not (_INFO.fullmatch(line) or _OTHER.fullmatch(line))]
    board, blocks = _board(position), blocks_of(lines)
    for block in blocks:
        found += [f"{cause}: {info}" for info in block for cause in _faults_of_line(position, info, searchmoves)]
        if [info.rank for info in block] != list(range(1, len(block) + 1)):
            found.append(f"ranks are missing: {block}")
        if len({tuple(info.pv[:1]) for info in block}) < len(block):
            found.append(f"two lines start alike: {block}")
        if block != sorted(block, key=lambda info: -info.worth):
            found.append(f"out of order: {block}")
    if not _INFO.fullmatch(lines[-2]) or any(info.bound for info in blocks[-1]):
        return [*found, "the last block is missing, or has a bound"]
    _, move, *ponder = lines[-1].split()
    best = blocks[-1][0]
    if move not in ("resign", "win"):
        if not _plays(board, [move, *ponder[1:]]):
            found.append(f"illegal: {lines[-1]}")
        if not chooses_freely and [move, *ponder[1:]] != best.pv[:2]:
            found.append(f"{lines[-1]} does not start the first line: {best}")
    if not chooses_freely:
        announced = min((block[0].mate for block in blocks if (block[0].mate or 0) > 0), default=None)
        if announced and not 0 < (best.mate or 0) <= announced:
            found.append(f"mate in {announced} was announced, but the last line is {best}")
    return found


class MateWatcher:
    """Follows one player through a game. A mate that it has announced must come nearer at every turn."""

    def __init__(self):
        self.announced = None

    def complaints(self, lines):
        earlier, mate = self.announced, blocks_of(lines)[-1][0].mate
        self.announced = mate if (mate or 0) > 0 else None
        return [f"mate in {earlier}, and then {mate}"] if earlier and not 0 < (mate or 0) < earlier else []


def _faults_of_line(position, info, searchmoves):
    board = _board(position)
    if info.pv and info.mate is None and info.pv[0] not in searchmoves and _declines_to_promote(board, info.pv[0]):
        yield "a needless non-promotion"
    if not _plays(board, info.pv):
        yield "an illegal move"
    elif info.mate is None:
        if abs(info.cp) >= _INTERNAL:
            yield "an internal score"
    elif not _ends_the_game(board, info):
        yield "a mate without its whole line"


def _ends_the_game(board, info):
    mover_wins = (info.mate > 0) == (len(info.pv) % 2 == 0)
    if mover_wins:
        return board.is_nyugyoku() and abs(info.mate) == len(info.pv) + 1
    # USI has no `mate -0`.
    return board.is_game_over() and abs(info.mate) == max(1, len(info.pv))


def _declines_to_promote(board, move):
    if f"{move}+" not in _legal(board):
        return False
    kind = cshogi.move_from_piece_type(board.move_from_usi(move))
    return kind in (cshogi.PAWN, cshogi.BISHOP, cshogi.ROOK) or (kind == cshogi.LANCE and move[3] in "bh")


def _board(position):
    board = cshogi.Board()
    board.set_position(position)
    return board


def _legal(board):
    return {cshogi.move_to_usi(move) for move in board.legal_moves}


def _plays(board, moves):
    for move in moves:
        if move not in _legal(board):
            return False
        board.push_usi(move)
    return True
