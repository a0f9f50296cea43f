"""Positions as people write them in files and on command lines."""

from __future__ import annotations

from cython_ext import Position, Rules
from cython_ext.position import MAX_GAME_PLIES

_BLACK_CAMP = "ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL"
HANDICAPS = {
    f"{back_ranks}/{_BLACK_CAMP} {turn} -": name
    for name, back_ranks, turn in [
        ("平手", "lnsgkgsnl/1r5b1", "b"),
        ("香落ち", "lnsgkgsn1/1r5b1", "w"),
        ("右香落ち", "1nsgkgsnl/1r5b1", "w"),
        ("角落ち", "lnsgkgsnl/1r7", "w"),
        ("飛車落ち", "lnsgkgsnl/7b1", "w"),
        ("飛香落ち", "lnsgkgsn1/7b1", "w"),
        ("二枚落ち", "lnsgkgsnl/9", "w"),
        ("四枚落ち", "1nsgkgsn1/9", "w"),
        ("六枚落ち", "2sgkgs2/9", "w"),
        ("八枚落ち", "3gkg3/9", "w"),
        ("十枚落ち", "4k4/9", "w"),
    ]
}
"""The name of each usual start, by its SFEN without the move number."""
CLOSING_WORDS = (
    "resign",
    "win",
    "lose",
    "draw",
    "rep_draw",
    "rep_win",
    "rep_lose",
    "timeout",
    "break",
    "mate",
    "sennichite",
    "jishogi",
    "time_up",
    "illegal_move",
)
"""With which GUIs end the moves of a finished game."""


def parse_position(text: str) -> Position:
    """The arguments of USI's `position`."""
    words = text.split()
    if words and words[-1] in CLOSING_WORDS:
        del words[-1]
    split = words.index("moves") if "moves" in words else len(words)
    start, moves = words[:split], words[split + 1 :]
    if len(moves) > MAX_GAME_PLIES:
        raise ValueError(f"a game has at most {MAX_GAME_PLIES} plies, not {len(moves)}")
    if start == ["startpos"]:
        position = Position()
    elif start[:1] == ["sfen"]:
        position = Position(" ".join(start[1:]))
    else:
        raise ValueError("the form is: position startpos|sfen SFEN [moves MOVE...]")
    for ply, move in enumerate(moves, 1):
        try:
            position.push(move)
        except ValueError as error:
            raise ValueError(f"move {ply} of the list: {error}") from None
    return position


def read_any_position(text: str) -> Position:
    """As in USI's `position`. The words `position` and `sfen` may be left out."""
    words = text.split()
    if words[:1] == ["position"]:
        del words[0]
    if words and "/" in words[0]:
        words.insert(0, "sfen")
    if words[:1] not in (["startpos"], ["sfen"]) or (
        words[0] == "startpos" and words[1:] and words[1] not in ("moves", *CLOSING_WORDS)
    ):
        raise ValueError(f"{text[:40]!r} is not `startpos [moves ...]` or `sfen SFEN [moves ...]`")
    position = parse_position(" ".join(words))
    if any(move.to_square is None for move in position.moves):
        raise ValueError("a pass is not a move of shogi")
    return position


def read_position(text: str, rules: Rules) -> Position:
    """A game that is still in play."""
    position = read_any_position(text)
    position.rules = rules
    if outcome := position.outcome():
        raise ValueError(f"the game is already over ({outcome.ending.value})")
    return position


def first_position(position: Position) -> Position:
    """A copy with every move taken back."""
    start = position.copy()
    for _ in position.moves:
        start.pop()
    return start


def usi_text(position: Position) -> str:
    """What follows the word `position`."""
    sfen = first_position(position).sfen()
    start = "startpos" if sfen == Position().sfen() else f"sfen {sfen}"
    return f"{start} moves {' '.join(map(str, position.moves))}" if position.moves else start
