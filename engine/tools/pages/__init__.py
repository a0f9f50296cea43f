"""What the tools' HTML pages share: a board, and one file that holds the style, the scripts and the data."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from string import Template

from cython_ext import Color, Position
from cython_ext.japanese import PIECES
from cython_ext.notation import SQUARE_TEXT


def assemble(package: str, scripts: Sequence[str], data: Mapping[str, object]) -> str:
    """From the package's page.html, page.css and scripts."""
    # Without a `<`, no text in the data can end its script element.
    text = json.dumps({"kanji": PIECES, **data}, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    style = _asset(__name__, "board.css") + _asset(package, "page.css")
    script = "\n".join([_asset(__name__, "board.js"), *(_asset(package, name) for name in scripts)])
    return Template(_asset(package, "page.html")).substitute(style=style, data=text, script=script)


def diagram(position: Position) -> dict[str, object]:
    """As board.js takes it."""
    return {
        "pieces": {square: piece for square in SQUARE_TEXT if (piece := position.piece_at(square))},
        "hands": [position.hand(side) for side in Color],
        "turn": position.turn,
        "lastMove": "".join(map(str, position.moves[-1:])),
    }


def _asset(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text("utf-8")
