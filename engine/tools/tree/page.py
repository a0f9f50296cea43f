"""Turns trees into the page: its HTML, style, scripts and data in one file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cython_ext import Position
from cython_ext.japanese import spoken_name
from engine.tools.pages import assemble, diagram
from searchers.tree import Branch, Growth, Mix
from searchers.tree.mix import parts_by_name


class NamedTree(NamedTuple):
    name: str
    mix: Mix
    growth: Growth


def page(position: Position, trees: Sequence[NamedTree], caption: str, branches: int) -> str:
    data = {
        "caption": caption,
        "branches": branches,
        "start": diagram(position),
        "trees": [_tree(tree, position) for tree in trees],
    }
    return assemble("engine.tools.tree", ["drawing.js", "zoom.js", "page.js"], data)


def _tree(tree: NamedTree, position: Position) -> dict[str, object]:
    name, mix, growth = tree
    return {
        "name": name,
        "parts": parts_by_name(mix),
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
