"""Reads KIF and KI2, which differ only in their lines of moves."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial

from cython_ext import Color
from cython_ext.japanese import RANKS
from engine.records.builder import MoveTreeBuilder, quoted
from engine.records.japanese_reader import BLACK_MARKS, MOVE, WHITE_MARKS, resolve_move
from engine.records.kif_start import HAND, SIDES, KifStart
from engine.records.record import Record, SpecialMove
from engine.system.textfile import TextError, TextLine

_ENDINGS = {ending.value: ending for ending in SpecialMove} | {
    "時間切れ": SpecialMove.TIME_UP,
    "Time-up": SpecialMove.TIME_UP,
    "接続切れ": SpecialMove.DEFAULT_LOSS,
    "反則手": SpecialMove.FOUL_WIN,
    "反則": SpecialMove.FOUL_WIN,
    "入玉宣言": SpecialMove.DECLARATION,
    "宣言勝ち": SpecialMove.DECLARATION,
    "トライ": SpecialMove.DECLARATION,
    "引き分け": SpecialMove.IMPASSE,
    "最大手数": SpecialMove.IMPASSE,
    "封じ手": SpecialMove.INTERRUPTION,
    "詰": SpecialMove.MATE,
}
_ENDING = re.compile("|".join(sorted(_ENDINGS, key=len, reverse=True)))
_MARKS = BLACK_MARKS + WHITE_MARKS
_NUMBERED = re.compile(
    rf"(?P<number>[0-9]{{1,5}})\.? ?(?:(?P<move>{MOVE.pattern})|[{_MARKS}]?(?P<ending>{_ENDING.pattern}))"
    r" ?(?:\( ?(?P<time>[0-9]{1,5}(?:: ?[0-9]{1,2}){1,2})?(?:\.[0-9]+)? ?(?:/[ 0-9:.]*)?\))? ?\+?"
)
_LIKE_A_MOVE = re.compile(
    rf"[0-9]+[. ]|[{_MARKS}同]|[1-9][1-9{RANKS}]\D"
    # A move after a garbled number or an unknown mark, or anything before a move's time.
    rf"|(?:[!-9;-~]{{1,5}}|\W) ?{MOVE.pattern}(?:[ (]|$)|[^:]*\( ?[0-9]+: ?[0-9]+ ?/"
)
_TITLES = re.compile(r"手数[-ー―─ ]+指し?手.*")
_VARIATION = re.compile(r"変化 ?: ?([0-9]{1,5}) ?手目?")
_RESULT = re.compile(r"まで、? ?[0-9]+ ?手(.*)")
_VERDICT = re.compile(f"({'|'.join(SIDES)})の?(反則|入玉|宣言|不戦|切れ)?(勝|負|敗)")
_HEADER = re.compile("([^:\uff1a]+)[:\uff1a](.*)")
_FIRST_OF_A_GAME = re.compile(r"(?:開始日時|対局日|棋戦|表題|手合割|作品名|作品番号|[先後上下]手) ?:")


def normalised(text: str) -> str:
    """People and programs write digits, colons and blanks in either width."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def is_kif_line(line: TextLine) -> bool:
    text = normalised(line.text)
    return _starts_a_game(text) or text[:1] in tuple(_MARKS) or bool(_NUMBERED.fullmatch(text))


def read_kif(lines: Sequence[TextLine]) -> Iterator[Record | TextError]:
    for game in _games(lines):
        try:
            yield _Reader().read(game)
        except TextError as error:
            yield error


def _starts_a_game(text: str) -> bool:
    return bool(_FIRST_OF_A_GAME.match(text) or HAND.match(text) or _TITLES.match(text))


def _games(lines: Sequence[TextLine]) -> Iterator[list[tuple[TextLine, str]]]:
    """Files that were joined hold several. Each line comes with its text in NFKC."""
    game: list[tuple[TextLine, str]] = []
    has_moves, hands = False, 0
    for line in lines:
        text = normalised(line.text)
        is_hand = bool(HAND.match(text))
        if (has_moves and _starts_a_game(text)) or (is_hand and hands == 2):
            yield game
            game, has_moves, hands = [], False, 0
        has_moves = has_moves or bool(_NUMBERED.fullmatch(text) or MOVE.match(text))
        hands += is_hand
        game.append((line, text))
    yield game


class _Reader:
    def __init__(self) -> None:
        self._start = KifStart()
        self._names = ["", ""]
        self._headers: dict[str, str] = {}
        self._first_comments: list[str] = []
        self._builder: MoveTreeBuilder | None = None
        self._sfen = ""
        self._first_number: int | None = None

    def read(self, lines: Sequence[tuple[TextLine, str]]) -> Record:
        first = line = lines[0][0]
        try:
            for line, text in lines:
                self._read_line(line, text)
            if not (self._builder or self._start.has_diagram or self._start.handicap):
                raise TextError(f"{first.path}, line {first.number}: the record has neither a position nor a move")
            self._tree().check()
        except TextError:
            raise
        except ValueError as error:
            if self._builder:
                self._builder.check()
            raise line.error(error) from None
        names = self._names[0], self._names[1]
        return Record(self._sfen, self._tree().main_line, names, self._headers, first.path, first.number)

    def _tree(self) -> MoveTreeBuilder:
        """The first call closes the start position."""
        if not self._builder:
            self._sfen = self._start.sfen()
            self._builder = MoveTreeBuilder(self._sfen)
            self._builder.main_line.opening_comments = self._first_comments
        return self._builder

    def _read_line(self, line: TextLine, text: str) -> None:
        if text.startswith(("#", "&")) or _TITLES.fullmatch(text):
            return
        if text.startswith("*"):
            self._comment(line.text[1:])
        elif found := _NUMBERED.fullmatch(text):
            self._read_numbered(line, found)
        elif MOVE.match(text):
            self._read_unnumbered(line, text)
        elif found := _VARIATION.fullmatch(text):
            self._tree().branch(int(found[1]) - (self._first_number or self._start.plies_before + 1))
        elif found := _RESULT.fullmatch(text):
            self._read_result(found[1])
        elif found := _ENDING.fullmatch(text.lstrip(_MARKS)):
            self._tree().end(_ENDINGS[found[0]])
        elif not self._builder and self._start.read(text):
            return
        elif _LIKE_A_MOVE.match(text):
            raise ValueError(f"{quoted(line.text)} is not a move")
        elif (found := _HEADER.fullmatch(line.text)) and not text.startswith("変化"):
            self._read_header(found[1].strip(), found[2].strip())
        elif text.startswith("変化") or (self._builder and not self._builder.has_ended):
            raise ValueError(f"{quoted(line.text)} is not a move")
        else:
            # A title or a remark, as a record that was copied from a page has.
            self._comment(line.text)

    def _comment(self, text: str) -> None:
        if not self._builder:
            self._first_comments.append(text)
            return
        self._builder.comment(text)
        if text.startswith("反則手にて終局"):
            self._builder.end(SpecialMove.FOUL_WIN)

    def _read_header(self, key: str, value: str) -> None:
        if key in SIDES:
            self._names[SIDES[key]] = value
        elif key == "手合割":
            self._start.handicap = normalised(value)
        elif value:
            self._headers[key] = value

    def _read_numbered(self, line: TextLine, found: re.Match[str]) -> None:
        tree, number = self._tree(), int(found["number"])
        if found["ending"]:
            tree.end(_ENDINGS[found["ending"]])
            return
        if self._first_number is None:
            # After a diagram the numbers may go on from those of its game.
            self._first_number = number - tree.plies if self._start.has_diagram else 1
        if number != (expected := self._first_number + tree.plies):
            raise ValueError(f"move {expected} should come here, not move {number}")
        tree.play(line, found["move"], partial(resolve_move, found))
        if found["time"]:
            tree.set_time(sum(int(part) * 60**power for power, part in enumerate(found["time"].split(":")[::-1])))

    def _read_unnumbered(self, line: TextLine, text: str) -> None:
        tree, at = self._tree(), 0
        while at < len(text):
            if found := MOVE.match(text, at):
                tree.play(line, found[0], partial(resolve_move, found))
                at = found.end()
            elif text[at] in " 、,。":
                at += 1
            elif found := _RESULT.fullmatch(text, at):
                self._read_result(found[1])
                return
            elif found := _ENDING.fullmatch(text[at:].lstrip(_MARKS)):
                tree.end(_ENDINGS[found[0]])
                return
            else:
                raise ValueError(f"{quoted(text[at:].split()[0])} is not a move")

    def _read_result(self, text: str) -> None:
        tree, word = self._tree(), _ENDING.search(text)
        ending, winner = _ENDINGS[word[0]] if word else None, None
        if verdict := _VERDICT.search(text):
            winner = Color(SIDES[verdict[1]] ^ (verdict[3] != "勝"))
            is_on_move = winner == tree.position.turn
            if "反則" in text:
                ending = SpecialMove.FOUL_WIN if is_on_move else SpecialMove.FOUL_LOSS
            elif not (ending or is_on_move):
                ending = SpecialMove.RESIGNATION
        tree.end(ending, winner)
