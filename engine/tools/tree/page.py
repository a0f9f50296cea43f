"""Turns trees into the page: its HTML, style, scripts and data in one file."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from string import Template
from typing import NamedTuple

from cython_ext import Color, Position
from cython_ext.japanese import PIECES, spoken_name
from cython_ext.notation import SQUARE_TEXT
from searchers.tree import Branch, Growth, Mix


class NamedTree(NamedTuple):
    name: str
    mix: Mix
    growth: Growth


def page(position: Position, trees: Sequence[NamedTree], caption: str, branches: int) -> str:
    data = {
        "caption": caption,
        "branches": branches,
        "kanji": PIECES,
        "start": _diagram(position),
        "trees": [_tree(tree, position) for tree in trees],
    }
    # Without a `<`, no text in the data can end its script element.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    script = "\n".join(map(_asset, ["board.js", "drawing.js", "page.js"]))
    return Template(_asset("page.html")).substitute(style=_asset("page.css"), data=text, script=script)


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _diagram(position: Position) -> dict[str, object]:
    return {
        "pieces": {square: piece for square in SQUARE_TEXT if (piece := position.piece_at(square))},
        "hands": [position.hand(side) for side in Color],
        "turn": position.turn,
        "lastMove": "".join(map(str, position.moves[-1:])),
    }


def _tree(tree: NamedTree, position: Position) -> dict[str, object]:
    name, mix, growth = tree
    return {
        "name": name,
        "parts": {"leaf": mix.leaf, "backup": mix.backup, "exploration": mix.exploration},
        "simulations": growth.simulations,
        "size": growth.nodes,
        "depth": growth.depth,
        "rows": list(_rows(growth.root, position.copy())),
    }


def _rows(root: Branch, position: Position) -> Iterator[tuple[object, ...]]:
    """Each node before its children, with its ply. A best-first line can be too long for recursion."""
    stack, played = [(root, 0)], 0
    while stack:
        branch, ply = stack.pop()
        move = name = ""
        if ply:
            for _ in range(played - ply + 1):
                position.pop()
            move, name = str(branch.move), spoken_name(position, branch.move)
            position.push(branch.move)
            played = ply
        yield ply, move, name, branch.visits, round(branch.value, 3), int(branch.proven)
        stack += [(child, ply + 1) for child in reversed(branch.children)]
