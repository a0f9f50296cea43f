"""The command line of `kodachi match`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from cython_ext import EnteringKingRule, Rules
from engine.tools.terminal import name_and_value, number

_GRACE_ON_A_CLOCK = 1000
_GRACE_WITHOUT = 60_000
_MILLISECONDS = number(int, 0, 10**9)


def parse_flags(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "kodachi match",
        description="Plays searchers and USI engines against each other, and rates each against those before it.",
        epilog="example: kodachi match minimax deep=alphabeta,Threads=2 ./peer,USI_Hash=256 --byoyomi 100",
    )
    _add_match_flags(parser)
    _add_game_flags(parser)
    flags = parser.parse_intermixed_args(arguments)
    if fault := _fault(flags):
        parser.error(fault)
    is_timed = flags.time or flags.byoyomi or flags.increment or flags.movetime
    if not (is_timed or flags.nodes or flags.depth):
        flags.byoyomi = is_timed = 100
    if flags.grace is None:
        flags.grace = _GRACE_ON_A_CLOCK if is_timed else _GRACE_WITHOUT
    return flags


def _add_match_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    folder = Path("matches", datetime.now().strftime("%Y-%m-%d-%H%M%S"))
    add("players", nargs="+", metavar="PLAYER", help="[LABEL=]SEARCHER or [LABEL=]PATH, then any ,OPTION=VALUE")
    add(
        "-o",
        "--option",
        type=name_and_value,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="for each searcher",
    )
    add("--games", type=number(int, 2, 10**6), default=100, metavar="N", help="for each pairing; even (%(default)s)")
    add("--ladder", action="store_true", help="each player meets only its neighbours, not everyone")
    add("--sprt", type=number(float, -1000, 1000), nargs=2, metavar=("ELO0", "ELO1"), help="stop once one is accepted")
    add("--openings", type=Path, metavar="PATH", help="a KIF, KI2, CSA or SFEN file, or a folder (random ones)")
    add("--opening-plies", type=number(int, 0, 10_000), metavar="N", help="the most moves to take from each of those")
    add("--seed", type=number(int, 0, 2**31), default=0, metavar="N", help="for openings and searchers (%(default)s)")
    add("--parallel", type=number(int, 1, 1024), default=1, metavar="N", help="games at once (%(default)s)")
    add("--out", type=Path, default=folder, metavar="FOLDER", help="a match there is resumed (a new one in matches/)")


def _add_game_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("each game", "Without a limit, a move has a byoyomi of 100 ms.").add_argument
    add("--time", type=_MILLISECONDS, default=0, metavar="MS", help="main time; alone, it is sudden death")
    add("--byoyomi", type=_MILLISECONDS, default=0, metavar="MS", help="for each move once the main time is spent")
    add("--increment", type=_MILLISECONDS, default=0, metavar="MS", help="added for each move (Fischer)")
    add("--movetime", type=_MILLISECONDS, default=0, metavar="MS", help="for each move, with no clock")
    add("--nodes", type=number(int, 1, 10**12), default=0, metavar="N", help="for each move")
    add("--depth", type=number(int, 1, 1000), default=0, metavar="N", help="for each move")
    add(
        "--grace",
        type=_MILLISECONDS,
        metavar="MS",
        help="of overtime on a clock, or else for each move (1000; 60000 untimed)",
    )
    add("--max-moves", type=number(int, 10, 9999), default=320, metavar="N", help="then it is drawn (%(default)s)")
    add(
        "--entering-king",
        choices=[rule.name for rule in EnteringKingRule],
        default=Rules().entering_king.name,
        metavar="RULE",
        help="a value of the option EnteringKingRule, for the referee and the players (%(default)s)",
    )
    add("--adjudicate", type=number(int, 1, 32_000), default=0, metavar="CP", help="end it when both see such a lead")


def _fault(flags: argparse.Namespace) -> str | None:
    faults = {
        "--games must be even, because each opening is played with both colours": flags.games % 2,
        "USI allows --byoyomi or --increment, not both": flags.byoyomi and flags.increment,
        "--movetime does not go with a clock": flags.movetime and (flags.time or flags.byoyomi or flags.increment),
        "--sprt needs exactly two players": flags.sprt and len(flags.players) != 2,
        "--sprt needs ELO0 below ELO1": flags.sprt and flags.sprt[0] >= flags.sprt[1],
    }
    return next((fault for fault, is_found in faults.items() if is_found), None)
