"""Text files with a position on each line: openings, and mate problems."""

from __future__ import annotations

import re
from pathlib import Path

from cython_ext import Rules
from engine.records.positions import read_position, usi_text
from engine.system.textfile import TextError, TextLine, read_lines


def read_openings(path: Path, rules: Rules) -> list[str]:
    """Each as in USI's `position`. One bad line refuses the file."""
    openings = []
    for line in read_lines(path):
        if text := line.text.partition("#")[0]:
            try:
                openings.append(usi_text(read_position(text, rules)))
            except ValueError as error:
                raise line.error(error) from None
    if not openings:
        raise TextError(f"{path} holds no openings")
    return openings


def read_problems(path: Path) -> list[TextLine]:
    """The lines without their comments. They are not parsed, so that a bad one need not stop the others."""
    lines = [line._replace(text=text) for line in read_lines(path) if (text := re.split("#|//", line.text)[0])]
    if not lines:
        raise TextError(f"{path} holds no problem")
    return lines
