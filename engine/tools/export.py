"""Write self-play's games as scored positions: YaneuraOu's PSV, or the hcpe of Apery and dlshogi."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from engine.tools.learning.export import export_games
from engine.tools.terminal import run


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="kodachi export", description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="files of games")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the file to write")
    parser.add_argument("--format", choices=["psv", "hcpe"], help="(hcpe for a FILE.hcpe, and otherwise psv)")
    flags = parser.parse_intermixed_args(arguments)
    is_hcpe = (flags.format or flags.out.suffix[1:].lower()) == "hcpe"
    return run("export", lambda: export_games(flags.files, flags.out, is_hcpe))
