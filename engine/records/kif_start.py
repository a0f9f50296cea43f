"""The start position of a KIF or KI2 record: a handicap's name, or a board diagram. All text here is in NFKC."""

from __future__ import annotations

import re

from cython_ext import Color
from cython_ext.japanese import RANKS
from cython_ext.notation import START_SFEN
from engine.records.builder import quoted
from engine.records.japanese_reader import KINDS
from engine.records.setup_board import SetupBoard, coloured, square_at

SIDES = {"先手": Color.BLACK, "下手": Color.BLACK, "後手": Color.WHITE, "上手": Color.WHITE}
_SIDE = f"({'|'.join(SIDES)})"
HAND = re.compile(rf"{_SIDE}の?持ち?駒 ?:?(.*)")
_TURN = re.compile(rf"{_SIDE}番|手番 ?: ?{_SIDE}番?")
_FRAME = re.compile(r"\+-+\+|9 ?8 ?7 ?6 ?5 ?4 ?3 ?2 ?1|盤面(?:反転|回転)")
_PLIES_BEFORE = re.compile(r"手数 ?= ?([0-9]{1,5})(?![0-9]).*")
_CELL = re.compile(rf"([vV^]?)({'|'.join(KINDS)})|[・·.]")
_HELD = re.compile(rf"([飛角金銀桂香歩])(?:([0-9]{{1,2}})|(十?[{RANKS}]?))枚?")


class KifStart:
    """Its methods raise ValueError."""

    def __init__(self) -> None:
        self.handicap = ""
        self.plies_before = 0
        self._board = SetupBoard()
        self._ranks = 0
        self._has_turn = False

    @property
    def has_diagram(self) -> bool:
        return self._ranks > 0

    def read(self, text: str) -> bool:
        """Takes the line if it is part of a diagram."""
        if text.startswith("|"):
            self._read_rank(text)
        elif found := HAND.fullmatch(text):
            self._read_hand(SIDES[found[1]], found[2])
        elif found := _TURN.fullmatch(text):
            self._board.turn, self._has_turn = SIDES[found[1] or found[2]], True
        elif found := _PLIES_BEFORE.fullmatch(text):
            self.plies_before = int(found[1])
        else:
            return bool(_FRAME.fullmatch(text))
        return True

    def sfen(self) -> str:
        if self.has_diagram:
            if self._ranks != 9:
                raise ValueError(f"the diagram has {self._ranks} ranks, not 9")
            return self._board.sfen(self.plies_before + 1)
        if any(self._board.hands):
            raise ValueError("there are pieces in hand, but no diagram")
        sfen = _handicap_sfen(self.handicap)
        return sfen.replace(" b ", " w ") if self._board.turn == Color.WHITE else sfen

    def _read_rank(self, text: str) -> None:
        row = text.split("|")[1].replace(" ", "")
        cells = _CELL.findall(row)
        if len(cells) != 9 or _CELL.sub("", row):
            raise ValueError(f"{quoted(text)} is not a rank of nine squares")
        self._ranks += 1
        if self._ranks > 9:
            raise ValueError("the diagram has more than 9 ranks")
        for file, (mark, name) in zip(range(9, 0, -1), cells, strict=True):
            if name:
                self._board.pieces[square_at(file, self._ranks)] = coloured(KINDS[name], Color(mark in ("v", "V")))

    def _read_hand(self, side: Color, text: str) -> None:
        text = re.sub("[ ,、]", "", text)
        if re.fullmatch("残り?(?:の?駒)?(?:全部|全て|すべて)", text):
            self._board.holder_of_the_rest = side
        elif text not in ("なし", "無し", "ナシ"):
            if _HELD.sub("", text):
                raise ValueError(f"{quoted(text)} is not a list of pieces in hand")
            for name, digits, numerals in _HELD.findall(text):
                count = int(digits) if digits else sum(f"{RANKS}十".index(numeral) + 1 for numeral in numerals) or 1
                self._board.hands[side][KINDS[name]] += count


def _handicap_sfen(name: str) -> str:
    if name in ("", "平手"):
        return START_SFEN
    from shogi.KIF import Parser

    usual = re.sub("^飛落", "飛車落", name.removesuffix("ち")).replace("10", "十") + "ち"
    if sfen := Parser.HANDYCAP_SFENS.get(usual.translate(str.maketrans("123456789", RANKS))):
        return str(sfen)
    raise ValueError(f"the handicap {quoted(name)} needs a board diagram")
