"""Reads the Computer Shogi Association's format, up to version 3.0."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from cython_ext import Color, IllegalMoveError, Move, Position
from engine.records.builder import MoveTreeBuilder, quoted
from engine.records.record import Record, SpecialMove
from engine.records.setup_board import SetupBoard, coloured, square_at
from engine.system.textfile import TextError, TextLine

_KINDS = {"FU": "P", "KY": "L", "KE": "N", "GI": "S", "KI": "G", "KA": "B", "HI": "R", "OU": "K"}
_KINDS |= {"TO": "+P", "NY": "+L", "NK": "+N", "NG": "+S", "UM": "+B", "RY": "+R"}
_KIND = "|".join(_KINDS)
_MOVE = re.compile(rf"([-+])(00|[1-9]{{2}})([1-9]{{2}})({_KIND})")
_TIME = re.compile(r"T([0-9]{1,9})(?:\.[0-9]*)?")
_CELL = re.compile(rf"([-+])({_KIND})|\*")
_PLACED = re.compile(rf"(00|[1-9]{{2}})({_KIND}|AL)")
_OPENS_A_GAME = re.compile(r"V[0-9.]+$|N[-+]|\$[A-Z_+-]+:|PI|P[1-9] ?[-+*]|P[-+][0-9]{2}[A-Z]{2}")
_HEADERS = {"EVENT": "棋戦", "SITE": "場所", "START_TIME": "開始日時", "END_TIME": "終了日時", "OPENING": "戦型"}
_HEADERS |= {"TIME_LIMIT": "持ち時間", "NOTE": "備考"}
_ENDINGS = {
    "TORYO": SpecialMove.RESIGNATION,
    "TSUMI": SpecialMove.MATE,
    "TIME_UP": SpecialMove.TIME_UP,
    "ILLEGAL_MOVE": SpecialMove.FOUL_LOSS,
    "KACHI": SpecialMove.DECLARATION,
    "SENNICHITE": SpecialMove.REPETITION,
    "OUTE_SENNICHITE": SpecialMove.FOUL_WIN,
    "FUZUMI": SpecialMove.NO_MATE,
    **dict.fromkeys(["JISHOGI", "HIKIWAKE", "MAX_MOVES"], SpecialMove.IMPASSE),
    **dict.fromkeys(["CHUDAN", "MATTA", "ERROR"], SpecialMove.INTERRUPTION),
}


def is_csa_line(line: TextLine) -> bool:
    return bool(_OPENS_A_GAME.match(line.text) or _MOVE.match(line.text))


def read_csa(lines: Sequence[TextLine]) -> Iterator[Record | TextError]:
    for game in _games(lines):
        try:
            yield _Reader().read(game)
        except TextError as error:
            yield error


def _games(lines: Sequence[TextLine]) -> Iterator[list[TextLine]]:
    """A slash parts them. Files that were joined have none, but a header that follows a move."""
    game: list[TextLine] = []
    has_moves = False
    for line in lines:
        if line.text == "/" or (has_moves and _OPENS_A_GAME.match(line.text) and not line.text.startswith("$")):
            if any(map(_is_content, game)):
                yield game
            game, has_moves = [], False
        if line.text != "/":
            game.append(line)
            has_moves = has_moves or line.text[0] in "+-%"
    if any(map(_is_content, game)):
        yield game


def _is_content(line: TextLine) -> bool:
    # A server's answers start with a #.
    return not line.text.startswith(("'", "#"))


def _square(text: str) -> str:
    return square_at(int(text[0]), int(text[1]))


def _resolve_move(written: re.Match[str], position: Position) -> Move:
    sign, origin, target, name = written.groups()
    if Color(sign == "-") != position.turn:
        raise IllegalMoveError("it is the other side's turn")
    kind = _KINDS[name]
    if origin == target or (origin == "00" and kind[0] in "+K"):
        raise IllegalMoveError
    if origin == "00":
        return Move(f"{kind}*{_square(target)}")
    before, after = position.piece_at(_square(origin)), coloured(kind, position.turn)
    if after not in (before, f"+{before}"):
        raise IllegalMoveError(f"the side to move has no such piece on {origin}")
    return Move(_square(origin) + _square(target) + "+" * (after != before))


class _Reader:
    def __init__(self) -> None:
        self._board = SetupBoard()
        self._ranks: set[int] = set()
        self._turn: Color | None = None
        self._names = ["", ""]
        self._headers: dict[str, str] = {}
        self._first_comments: list[str] = []
        self._builder: MoveTreeBuilder | None = None
        self._sfen = ""

    def read(self, lines: Sequence[TextLine]) -> Record:
        first = line = lines[0]
        try:
            for line in lines:
                self._read_line(line)
            self._tree().check()
        except TextError:
            raise
        except ValueError as error:
            if self._builder:
                self._builder.check()
            raise line.error(error) from None
        names = self._names[0], self._names[1]
        return Record(self._sfen, self._tree().main_line, names, self._headers, first.path, first.number)

    def _tree(self, mover: Color = Color.BLACK) -> MoveTreeBuilder:
        """The first call closes the start position. Without a line for the turn, the first move tells it."""
        if not self._builder:
            if not self._board.pieces:
                raise ValueError("the record has no start position")
            if 0 < len(self._ranks) < 9:
                raise ValueError(f"the board has {len(self._ranks)} ranks, not 9")
            self._board.turn = mover if self._turn is None else self._turn
            self._sfen = self._board.sfen()
            self._builder = MoveTreeBuilder(self._sfen)
            self._builder.main_line.opening_comments = self._first_comments
        return self._builder

    def _read_line(self, line: TextLine) -> None:
        text = line.text
        if text.startswith("'"):
            self._comment(text[1:])
        elif text.startswith(("N+", "N-")):
            self._names[text[1] == "-"] = text[2:].strip()
        elif text.startswith("$"):
            key, _, value = text[1:].partition(":")
            if key and value.strip():
                self._headers[_HEADERS.get(key, key)] = value.strip()
        elif _is_content(line):
            statements, quote, comment = text.partition("'")
            for statement in filter(None, map(str.strip, statements.split(","))):
                self._read_statement(line, statement)
            if quote:
                self._comment(comment)

    def _comment(self, text: str) -> None:
        """Those with a star are for readers. The others, before the moves, tell of the file and its writer."""
        if self._builder:
            self._builder.comment(text.removeprefix("*"))
        elif text.startswith("*"):
            self._first_comments.append(text[1:])

    def _read_statement(self, line: TextLine, text: str) -> None:
        if found := _MOVE.fullmatch(text):
            self._tree(Color(text[0] == "-")).play(line, text, partial(_resolve_move, found))
        elif found := _TIME.fullmatch(text):
            self._tree().set_time(int(found[1]))
        elif text in ("%+ILLEGAL_ACTION", "%-ILLEGAL_ACTION"):
            is_on_move = Color(text[1] == "-") == self._tree().position.turn
            self._tree().end(SpecialMove.FOUL_LOSS if is_on_move else SpecialMove.FOUL_WIN)
        elif text[0] == "%" and text[1:] in _ENDINGS:
            self._tree().end(_ENDINGS[text[1:]])
        elif text in ("+", "-") and not self._builder:
            self._turn = Color(text == "-")
        elif re.match("P[1-9]", text) and not self._builder:
            self._read_rank(int(text[1]), text[2:].replace(" ", ""))
        elif text.startswith(("PI", "P+", "P-")) and not self._builder:
            self._read_pieces(text[1], text[2:].replace(" ", ""))
        elif not re.fullmatch("V[0-9.]+", text):
            raise ValueError(f"{quoted(text)} is not {'a move' if text[0] in '+-' else 'a statement of CSA'}")

    def _read_rank(self, rank: int, text: str) -> None:
        cells = _CELL.findall(text)
        if len(cells) != 9 or _CELL.sub("", text):
            raise ValueError(f"P{rank} is not a rank of nine squares")
        if rank in self._ranks:
            raise ValueError(f"P{rank} is given twice")
        self._ranks.add(rank)
        for file, (sign, name) in zip(range(9, 0, -1), cells, strict=True):
            self._board.pieces.pop(square_at(file, rank), None)
            if name:
                self._board.pieces[square_at(file, rank)] = coloured(_KINDS[name], Color(sign == "-"))

    def _read_pieces(self, sign: str, text: str) -> None:
        """`PI` lists what the usual start lacks, and `P+` and `P-` what a side has."""
        if _PLACED.sub("", text):
            raise ValueError(f"{quoted(text)} is not a list of squares and pieces")
        board, side = self._board, Color(sign == "-")
        if sign == "I":
            board.fill(Position())
        for square, name in _PLACED.findall(text):
            kind = _KINDS.get(name, "")
            if sign == "I":
                if square == "00" or not kind or board.pieces.pop(_square(square), "").upper() != kind:
                    raise ValueError(f"the usual start has no {name} on {square}")
            elif square == "00" and not kind:
                board.holder_of_the_rest = side
            elif square == "00" and kind[0] not in "+K":
                board.hands[side][kind] += 1
            elif square == "00" or not kind or _square(square) in board.pieces:
                raise ValueError(f"{name} cannot be put on {square}")
            else:
                board.pieces[_square(square)] = coloured(kind, side)
