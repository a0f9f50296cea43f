"""A game as a KIF record."""

from __future__ import annotations

from collections.abc import Iterator

from cython_ext import Color, Ending, Move, Position
from cython_ext.japanese import FILES, PIECES, RANKS, move_name
from engine.records.game import GameRecord, Ply, Result, Termination
from engine.records.positions import HANDICAPS, first_position, read_any_position
from searchers import MATE, Line

_COLON = "\uff1a"
_SPECIAL_MOVES = {
    Ending.CHECKMATE.value: "詰み",
    Ending.NO_MOVES.value: "詰み",
    Ending.REPETITION.value: "千日手",
    Ending.MOVE_LIMIT.value: "持将棋",
    Ending.DECLARATION.value: "入玉勝ち",
    Ending.TRY.value: "投了",
    Termination.RESIGNATION.value: "投了",
    Termination.ADJUDICATION.value: "投了",
    Termination.TIME.value: "切れ負け",
}


def encode_kif(game: GameRecord, names: tuple[str, str]) -> tuple[str, bytes]:
    """The file's suffix and content.

    Every GUI opens `.kif`, which is Shift_JIS. A name that it cannot spell makes the file a UTF-8 `.kifu`.
    """
    text = "".join(f"{line}\r\n" for line in _lines(game, names))
    try:
        return ".kif", f"#KIF version=2.0 encoding=Shift_JIS\r\n{text}".encode("cp932")
    except UnicodeEncodeError:
        return ".kifu", f"#KIF version=2.0 encoding=UTF-8\r\n{text}".encode()


def _lines(game: GameRecord, names: tuple[str, str]) -> Iterator[str]:
    opening = read_any_position(game.opening)
    position = first_position(opening)
    handicap = HANDICAPS.get(position.sfen().rpartition(" ")[0])
    sides = ("下手", "上手") if handicap and position.turn == Color.WHITE else ("先手", "後手")
    yield from [f"手合割{_COLON}{handicap}"] if handicap else _diagram(position)
    yield from (f"{side}{_COLON}{name}" for side, name in zip(sides, names, strict=True))
    yield "手数----指手---------消費時間--"
    plies = [Ply(str(move)) for move in opening.moves] + game.plies
    used = [0, 0]
    for number, ply in enumerate(plies, 1):
        used[position.turn] += ply.milliseconds
        yield _move_line(number, move_name(position, Move(ply.move)), ply.milliseconds, used[position.turn])
        if ply.score is not None:
            yield _score_comment(ply.score if position.turn == Color.BLACK else -ply.score)
        position.push(ply.move)
    yield _move_line(len(plies) + 1, _special_move(game.result, position.turn), 0, used[position.turn])
    yield f"*{game.result.ending} {game.result.detail}".rstrip()
    yield f"まで{len(plies)}手で{_result_text(game.result, sides)}"


def _score_comment(for_black: int) -> str:
    """As ShogiHome writes and reads it."""
    if Line((), for_black).mate is None:
        return f"**評価値={for_black}"
    plies = MATE - abs(for_black)
    return f"**詰み={'先手' if for_black > 0 else '後手'}勝ち" + (f":{plies}手" if plies > 0 else "")


def _move_line(number: int, text: str, milliseconds: int, total: int) -> str:
    spent, used = milliseconds // 1000, total // 1000
    times = f"({spent // 60:2}:{spent % 60:02}/{used // 3600:02}:{used // 60 % 60:02}:{used % 60:02})"
    return f"{number:4} {text}{' ' * (14 - len(text.encode('cp932')))}{times}"


def _special_move(result: Result, turn: Color) -> str:
    """KIF tells the end from the view of the side to move. What has no word of its own is a foul."""
    return _SPECIAL_MOVES.get(result.ending, "反則勝ち" if result.points_for(turn) == 1 else "反則負け")


def _result_text(result: Result, sides: tuple[str, str]) -> str:
    return _SPECIAL_MOVES[result.ending] if result.points == 0.5 else f"{sides[result.points == 0]}の勝ち"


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
