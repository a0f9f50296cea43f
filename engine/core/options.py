"""The engine's own options, and the values of these and of the searchers'.

To add an option, declare it in `_OWN` and read it as `settings["Name"]` where it is needed. If it changes what a score
means, also name it in `MEANING_OF_SCORES`. A searcher declares its own, in `Searcher.options`.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any

from cython_ext import EnteringKingRule, Evaluation, Rules
from cython_ext.nnue.architectures import parse_architecture
from engine.book import MOST_BOOK_MOVES, STYLES
from engine.core.evaluations import FV_SCALE, SHIPPED, EvaluationSource
from searchers import Check, Combo, Filename, Option, Searcher, Spin, String
from searchers.dfpn.searcher import MateSearcher
from searchers.registry import Registry

Settings = Mapping[str, Any]
"""The value of every option, by name."""

DEFAULT_SEARCHER = "alphabeta"
DEEPEST = 1000
FULL_STRENGTH = 20
MOST_RANKS = 8192


class _Architecture(String):
    def parse(self, text: str) -> str:
        text = super().parse(text)
        return text and str(parse_architecture(text))


# In the order in which a GUI shows them: a player's first, and the searchers' last.
_OWN = (
    Spin("Threads", 1, 1, 1024, about="On a game clock at most two for each core take part, or four if that is more."),
    Spin("USI_Hash", 256, 1, 1 << 20, about="In MB, for the table and any tree together, or for the mate solver."),
    Check("USI_Ponder", False, about="Tells the GUI whether to send `go ponder`. The engine ponders only then."),
    Spin("MultiPV", 1, 1, 600, about="Lines to show."),
    Spin("SkillLevel", FULL_STRENGTH, 0, FULL_STRENGTH, about="A [level](levels.md); 20 is full strength."),
    Combo("OpeningStyle", "any", STYLES, about="Of the [built-in book](books.md#the-built-in-book)."),
    Filename(
        "EvalFile",
        SHIPPED,
        about="Or `handcrafted`, a [network](networks.md), a folder with an `nn.bin`, or a [plug-in](evaluations.md).",
    ),
    Filename("EvalDir", about="A folder whose `nn.bin` replaces `shipped`, and in which another `EvalFile` may be."),
    FV_SCALE,
    _Architecture("EvalArchitecture", about="The [shape](networks.md#shapes) of an `nn.bin` that does not name it."),
    Filename("PolicyFile", SHIPPED, about="Or a `.kpolicy`, or for `puct` an [`.onnx` model](puct.md#a-model-file)."),
    Check("USI_OwnBook", True, about="Whether to use any book."),
    Filename("BookFile", about="An [opening book](books.md); `no_book` is none too."),
    Filename("BookDir", about="The folder at which a relative `BookFile` starts."),
    Spin("BookMoves", MOST_BOOK_MOVES, 0, MOST_BOOK_MOVES, about="The last move number for which the book is used."),
    Spin("BookEvalDiff", 30, 0, 99_999, about="How far below the best a book move may score. 0 always plays the best."),
    Spin("BookEvalBlackLimit", -500, -99_999, 99_999, about="The least that a book move of Black's may score."),
    Spin("BookEvalWhiteLimit", -500, -99_999, 99_999, about="The same for White."),
    Spin("BookDepthLimit", 0, 0, 99_999, about="The book is not used where its best move has a lower depth."),
    Check("FlippedBook", True, about="Also look a position up with the board turned and the colours swapped."),
    Spin("NetworkDelay", 120, 0, 10_000, about="Milliseconds of a [clock](usi.md#clocks) left for the move to arrive."),
    Spin("NetworkDelay2", 0, 0, 10_000, about="The same at worst: no move comes nearer than this to a loss on time."),
    Spin("MinimumThinkingTime", 0, 0, 100_000, about="Milliseconds that a searched move takes, if its clock allows."),
    Spin("SlowMover", 100, 1, 1000, about="Scales the time of an average move, in percent."),
    Check("Stochastic_Ponder", False, about="Ponder on all of the opponent's moves, and not on the expected one."),
    Spin("ResignValue", 99_999, 0, 99_999, about="Resign at a shown score this far below 0. A mate is about 32,000."),
    Spin("DrawValueBlack", 0, -30_000, 30_000, about="A draw's score when `alphabeta` or `minimax` plays Black."),
    Spin("DrawValueWhite", 0, -30_000, 30_000, about="The same for White. Below 0 it avoids draws."),
    Combo(
        "EnteringKingRule",
        Rules().entering_king.name,
        [rule.name for rule in EnteringKingRule],
        about="Those that end in H credit White with a handicap's pieces.",
    ),
    Spin("MaxMovesToDraw", 0, 0, 100_000, about="The move number after which the game is drawn; 0 is none."),
    *MateSearcher.options,
    Spin("DepthLimit", 0, 0, DEEPEST, about="For every search; 0 is none."),
    Spin("NodesLimit", 0, 0, 2**31 - 1, about="For every search; 0 is none."),
    Spin(
        "PvInterval", 0, 0, 100_000_000, about="The least milliseconds between lines, but for the last and in analysis."
    ),
    Spin("Seed", 0, 0, 2**31 - 1, about="Makes the random choices of searchers, books and levels repeat; 0 does not."),
    Filename("LogFile", about="Appends every line in and out, with its time, from the moment it is set."),
    Spin("Ranks", 1, 1, MOST_RANKS, about="Processes in an [MPI job](cluster.md). At 1 there is no MPI."),
    Filename("HostFile", about="The machines for the ranks; empty is this one."),
)
MEANING_OF_SCORES = (
    "Searcher",
    *EvaluationSource._fields,
    "PolicyFile",
    "DrawValueBlack",
    "DrawValueWhite",
    "EnteringKingRule",
    "MaxMovesToDraw",
)
"""A change to one of these clears the table: what was stored under another value would mislead.

The ranks are sent these too.
"""
# A GUI sets this by itself. Declared, it would be one more box for the user to wonder at.
_UNDECLARED = (Check("USI_AnalyseMode", False),)
ALIASES = {
    "USI_MultiPV": "MultiPV",
    "Hash": "USI_Hash",
    "OwnBook": "USI_OwnBook",
    "Skill_Level": "SkillLevel",
    "USI_SkillLevel": "SkillLevel",
}
# Some GUIs send this whether or not an engine declares it.
_TOLERATED = ("usi_variant",)

RESERVED_NAMES = ("Searcher", *(option.name for option in (*_OWN, *_UNDECLARED)), *ALIASES, *_TOLERATED)


class Options:
    """One Engine's. Without a registry it has the built-in searchers."""

    def __init__(self, registry: Registry | None = None) -> None:
        self.registry = registry or Registry(RESERVED_NAMES)
        self.values: dict[str, Any] = {}
        self._declare()

    def _declare(self) -> None:
        about = "Most are [trees](trees.md). A [plug-in](searchers.md) joins the list."
        searcher = Combo("Searcher", DEFAULT_SEARCHER, list(self.registry.classes), about=about)
        self.declared: Sequence[Option] = (*_OWN, searcher, *self.registry.options.values())
        self._by_name = {option.name.lower(): option for option in (*self.declared, *_UNDECLARED)}
        for option in self._by_name.values():
            self.values.setdefault(option.name, option.default)

    def parse(self, given: Mapping[str, Any], *, in_working_directory: bool = False) -> dict[str, Any]:
        """The values by their proper names. Raises ValueError. A Searcher class among them is registered.

        With `in_working_directory`, a relative path is looked for there before it is beside the launcher.
        """
        values: dict[str, Any] = {}
        # A new searcher comes first, because the others may be its own options.
        for name, value in sorted(given.items(), key=lambda item: not isinstance(item[1], type)):
            if not (option := self.find(name)):
                continue
            if option.name == "Searcher" and isinstance(value, type) and issubclass(value, Searcher):
                values[option.name] = self._register(value)
            elif option.name == "EvalFile" and self._is_evaluation(value):
                values[option.name] = value
            else:
                text = "" if value is None else value.name if isinstance(value, Enum) else str(value)
                is_here = in_working_directory and isinstance(option, Filename) and os.path.exists(text)
                values[option.name] = option.parse(os.path.abspath(text) if is_here else text)
        return values

    def _is_evaluation(self, value: object) -> bool:
        """An instance, a class, or a plug-in's name, which no file in the working directory may hide."""
        if isinstance(value, str):
            return value.lower() in self.registry.evaluations
        return issubclass(value if isinstance(value, type) else type(value), Evaluation)

    def _register(self, searcher: type[Searcher]) -> str:
        if searcher not in self.registry.classes.values():
            # As in a notebook, where a class is edited and run again.
            self.registry.remove_plug_in(getattr(searcher, "name", ""))
            self.registry.add(searcher)
            self._declare()
        return searcher.name

    def find(self, name: str) -> Option | None:
        """None for a name that is accepted and ignored. Raises ValueError for an unknown one."""
        key = next((real for alias, real in ALIASES.items() if alias.lower() == name.lower()), name).lower()
        if key not in self._by_name and key not in _TOLERATED:
            raise ValueError(f"there is no option {name}")
        return self._by_name.get(key)

    def default(self, name: str) -> Any:
        return self._by_name[name.lower()].default


def rules_of(settings: Settings) -> Rules:
    return Rules(EnteringKingRule[settings["EnteringKingRule"]], settings["MaxMovesToDraw"])


def settings_for(rules: Rules) -> Settings:
    return {"EnteringKingRule": rules.entering_king.name, "MaxMovesToDraw": rules.max_moves}
