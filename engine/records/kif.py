"""Writes a record as KIF."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence

from cython_ext import Color, Ending, Move, Position
from cython_ext.japanese import FILES, PIECES, RANKS, move_name
from engine.records.game import GameRecord, Termination
from engine.records.kif_reader import normalised
from engine.records.positions import HANDICAPS, first_position, read_any_position
from engine.records.record import Record, SpecialMove, Step, Variation
from searchers import MATE, Line

_COLON = "\uff1a"
_SPECIAL_MOVES = {
    Ending.CHECKMATE.value: SpecialMove.MATE,
    Ending.NO_MOVES.value: SpecialMove.MATE,
    Ending.REPETITION.value: SpecialMove.REPETITION,
    Ending.MOVE_LIMIT.value: SpecialMove.IMPASSE,
    Ending.DECLARATION.value: SpecialMove.DECLARATION,
    Ending.TRY.value: SpecialMove.RESIGNATION,
    Termination.RESIGNATION.value: SpecialMove.RESIGNATION,
    Termination.ADJUDICATION.value: SpecialMove.RESIGNATION,
    Termination.TIME.value: SpecialMove.TIME_UP,
}
# CSA allows any key. One that KIF would take for a part of the game is written as a comment.
_PLAIN_KEY = re.compile(rf"(?![先後上下]手(?:$|の?持)|手合割|手番|手数|変化|まで|[同仝]|[{RANKS}]{{2}})[^\W\d]\w*")


def encode_record(record: Record) -> tuple[str, bytes]:
    """The file's suffix and content.

    Every GUI opens `.kif`, which is Shift_JIS. Text that it cannot spell makes the file a UTF-8 `.kifu`.
    """
    # Some readers end a line at a form feed and the like too.
    text = "".join(f"{' '.join(line.splitlines())}\r\n" for line in _lines(record))
    with contextlib.suppress(UnicodeEncodeError):
        if text.encode("cp932").decode("cp932") == text:
            return ".kif", f"#KIF version=2.0 encoding=Shift_JIS\r\n{text}".encode("cp932")
    return ".kifu", f"#KIF version=2.0 encoding=UTF-8\r\n{text}".encode(errors="replace")


def encode_kif(game: GameRecord, names: tuple[str, str]) -> tuple[str, bytes]:
    """The same for a game that engines have played."""
    position, result = read_any_position(game.opening), game.result
    line = Variation(0, [Step(move) for move in position.moves])
    for ply in game.plies:
        comments = [] if ply.score is None else [f"*{score_comment(ply.score, position.turn)}"]
        line.steps.append(Step(Move(ply.move), ply.milliseconds / 1000, comments))
        position.push(ply.move)
    line.winner = None if result.points == 0.5 else Color(result.points == 0)
    # What has no word of its own is a foul.
    foul = SpecialMove.FOUL_WIN if line.winner == position.turn else SpecialMove.FOUL_LOSS
    line.ending = _SPECIAL_MOVES.get(result.ending, foul)
    line.closing_comments.append(f"{result.ending} {result.detail}".rstrip())
    return encode_record(Record(first_position(position).sfen(), line, names))


def score_comment(score: int, side: Color) -> str:
    """For a score from that side. ShogiHome reads it after a `*` as a player's, and after a `#` as an analyst's."""
    for_black = -score if side == Color.WHITE else score
    if Line((), for_black).mate is None:
        return f"評価値={for_black}"
    plies = MATE - abs(for_black)
    return f"詰み={'先手' if for_black > 0 else '後手'}勝ち" + (f":{plies}手" if plies > 0 else "")


def side_names(start: Position) -> tuple[str, str]:
    is_handicap = start.turn == Color.WHITE and start.sfen().rpartition(" ")[0] in HANDICAPS
    return ("下手", "上手") if is_handicap else ("先手", "後手")


def _lines(record: Record) -> Iterator[str]:
    start, main_line = record.start, record.main_line
    headers = {f"{key}{_COLON}{value}": _PLAIN_KEY.fullmatch(normalised(key)) for key, value in record.headers.items()}
    yield from (header for header, is_plain in headers.items() if is_plain)
    handicap = HANDICAPS.get(start.sfen().rpartition(" ")[0])
    yield from [f"手合割{_COLON}{handicap}"] if handicap else _diagram(start)
    yield from (f"{side}{_COLON}{name}" for side, name in zip(side_names(start), record.names, strict=True))
    yield "手数----指手---------消費時間--"
    yield from (f"*{header}" for header, is_plain in headers.items() if not is_plain)
    # A reader hangs each variation on the line before it, so the latest branch comes first.
    stack = [(main_line, list[Step](), False)]
    while stack:
        line, before, has_sibling = stack.pop()
        steps = before[: line.ply] + line.steps
        children = sorted((each for each in line.variations if each.steps or each.ending), key=lambda each: -each.ply)
        forks = {child.ply for child in children} | ({line.ply} if has_sibling else set())
        yield from [] if line is main_line else ["", f"変化{_COLON}{line.ply + 1}手"]
        yield from _variation(line, steps, forks, start.copy())
        for index, child in reversed(list(enumerate(children, 1))):
            stack.append((child, steps, any(later.ply == child.ply for later in children[index : index + 1])))


def _variation(line: Variation, steps: Sequence[Step], forks: set[int], position: Position) -> Iterator[str]:
    """`steps` are all from the start. A move that has an alternative further down gets a plus."""
    sides, used = side_names(position), [0.0, 0.0]
    yield from (f"*{comment}" for comment in line.opening_comments)
    for ply, step in enumerate(steps):
        used[position.turn] += step.seconds or 0
        if ply >= line.ply:
            text = move_name(position, step.move)
            yield _move_line(ply + 1, text, step.seconds or 0, used[position.turn]) + "+" * (ply in forks)
            yield from (f"*{comment}" for comment in step.comments)
        position.push(step.move)
    if line.ending:
        yield _move_line(len(steps) + 1, line.ending.value, 0, used[position.turn]) + "+" * (len(steps) in forks)
    yield from [f"*反則{_COLON}{line.foul}"] if line.foul else []
    yield from (f"*{comment}" for comment in line.closing_comments)
    if line.winner is not None:
        yield f"まで{len(steps)}手で{sides[line.winner]}の勝ち"
    elif line.ending:
        yield f"まで{len(steps)}手で{line.ending.value}"


def _move_line(number: int, text: str, seconds: float, total: float) -> str:
    spent, used = int(seconds), int(total)
    times = f"({spent // 60:2}:{spent % 60:02}/{used // 3600:02}:{used // 60 % 60:02}:{used % 60:02})"
    return f"{number:4} {text}{' ' * (14 - len(text.encode('cp932')))}{times}"


def _diagram(position: Position) -> Iterator[str]:
    edge = f"+{'-' * 27}+"
    yield f"後手の持駒{_COLON}{_hand(position, Color.WHITE)}"
    yield f"  {' '.join(reversed(FILES))}"
    yield edge
    for rank, numeral in zip("abcdefghi", RANKS, strict=True):
        yield f"|{''.join(_cell(position.piece_at(f'{file}{rank}')) for file in range(9, 0, -1))}|{numeral}"
    yield edge
    yield f"先手の持駒{_COLON}{_hand(position, Color.BLACK)}"
    if position.turn == Color.WHITE:
        yield "後手番"


def _cell(piece: str | None) -> str:
    return f"{'v' if piece.islower() else ' '}{PIECES[piece.upper()]}" if piece else " ・"


def _hand(position: Position, side: Color) -> str:
    hand = position.hand(side)
    return "\u3000".join(PIECES[kind] + _count(hand[kind]) for kind in "RBGSNLP" if kind in hand) or "なし"


def _count(pieces: int) -> str:
    return "" if pieces == 1 else "十" * (pieces // 10) + ("", *RANKS)[pieces % 10]
