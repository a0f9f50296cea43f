"""The command line of `kodachi tree`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import cast

from cython_ext import Move, Position
from engine.core.evaluations import SHIPPED, open_evaluation
from engine.tools.engines import open_engine, raise_first
from engine.tools.files import check_writable, write_atomically
from engine.tools.player_spec import parse_player_spec
from engine.tools.terminal import UserError, bar, complain, number, run
from engine.tools.tree.page import NamedTree, page
from engine.tools.tree.roots import read_roots
from searchers import SearchThread
from searchers.tree import PRESETS, Growth, Mix, TreeSearcher
from searchers.tree.growth import grow_on
from searchers.tree.mix import OPTIONS, with_settings

_SIMULATIONS = 1500
_MEGABYTES = 64


class _Grower(TreeSearcher):
    """It counts simulations, which are no limit of a `go`, and keeps its tree for the page."""

    name = "grower"
    grow: Callable[[SearchThread], Growth]
    growth: Growth

    def think(self, main: SearchThread) -> Move:
        self.growth = self.grow(main)
        return cast(Move, self.growth.move)


def main(arguments: Sequence[str]) -> int:
    flags = _parser().parse_intermixed_args(arguments)
    if not flags.movetime:
        flags.simulations = flags.simulations or _SIMULATIONS
    return run("tree", lambda: _write_pages(flags))


def _write_pages(flags: argparse.Namespace) -> None:
    # A record is welcome among the searchers too.
    paths = [text for text in flags.searchers if parse_player_spec(text).target not in PRESETS and os.path.exists(text)]
    mixes = [_read_mix(text) for text in [text for text in flags.searchers if text not in paths] or PRESETS]
    check_writable(flags.out)
    sources = paths + [flags.position] * (not paths or flags.position != "startpos")
    roots = [root for source in sources for root in read_roots(source, flags.ply)]
    for index, root in enumerate(roots, 1):
        if isinstance(root, Position):
            out = flags.out if len(roots) == 1 else flags.out.with_stem(f"{flags.out.stem}-{index}")
            _write_page(root, mixes, flags, out)
        elif len(roots) == 1:
            raise root
        else:
            complain("tree", str(root))
    if bad := sum(not isinstance(root, Position) for root in roots):
        raise UserError(f"{bad} of {len(roots)} records could not be drawn")


def _write_page(position: Position, mixes: Sequence[tuple[str, Mix]], flags: argparse.Namespace, out: Path) -> None:
    trees = _grow_trees(position, mixes, flags)
    limit = f"{flags.movetime:,} ms" if flags.movetime else f"{flags.simulations:,} simulations"
    caption = f"{limit} each. Evaluation: {Path(flags.eval).name}. Seed: {flags.seed}."
    write_atomically(out, page(position, trees, caption, flags.branches).encode(errors="replace"))
    print(out.absolute().as_uri())


def _read_mix(text: str) -> tuple[str, Mix]:
    name, preset, options = parse_player_spec(text)
    if preset not in PRESETS:
        raise UserError(f"there is no tree searcher {preset!r}; choose from {', '.join(PRESETS)}")
    try:
        return name, with_settings(PRESETS[preset], dict(_read_setting(*option) for option in options.items()))
    except ValueError as error:
        raise UserError(f"{name}: {error}") from None


def _read_setting(name: str, text: str) -> tuple[str, object]:
    for option in OPTIONS:
        if option.name.lower() == name.lower():
            return option.name, option.parse(text)
    raise ValueError(f"there is no tree option {name}; choose from {', '.join(option.name for option in OPTIONS)}")


def _grow_trees(position: Position, mixes: Sequence[tuple[str, Mix]], flags: argparse.Namespace) -> list[NamedTree]:
    evaluation, trees = open_evaluation(flags.eval, Path), []
    with (
        open_engine({"Searcher": _Grower, "EvalFile": evaluation, "USI_Hash": _MEGABYTES}) as engine,
        bar("Growing", len(mixes)) as show,
    ):
        for done, (name, mix) in enumerate(mixes):
            show(done)
            raise_first(engine.prepare())
            grower = engine.searcher
            assert isinstance(grower, _Grower)
            grower.grow = partial(_grow, mix, flags)
            # Naming the moves makes the Engine search where it would rather declare a win.
            engine.go(position, searchmoves=position.legal_moves())
            result = engine.wait()
            raise_first(result.errors if result else ())
            trees.append(NamedTree(name, mix, grower.growth))
    return trees


def _grow(mix: Mix, flags: argparse.Namespace, main: SearchThread) -> Growth:
    return grow_on(main, mix, flags.simulations, flags.movetime, flags.seed, flags.branches)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "kodachi tree",
        description="Writes one HTML page with the trees that several searchers grow from a position.",
        epilog="example: kodachi tree uct bestfirst uct,TreeC=100 --position 'startpos moves 7g7f 3c3d'",
    )
    add, add_limit = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add(
        "searchers", nargs="*", metavar="SEARCHER", help=f"[LABEL=]NAME[,OPTION=VALUE...] (all of {', '.join(PRESETS)})"
    )
    add("--position", default="startpos", metavar="TEXT", help="a record, a folder, or as in USI's `position`")
    add("--ply", type=number(int, 0, 10_000), metavar="N", help="after that many of its moves (a game's end)")
    add_limit("--simulations", type=number(int, 1, 10**9), metavar="N", help=f"for each searcher ({_SIMULATIONS})")
    add_limit("--movetime", type=number(int, 1, 10**7), metavar="MS", help="for each searcher, instead")
    add("--eval", default=SHIPPED, metavar="NAME", help="shipped, handcrafted, or a network's path (%(default)s)")
    add("--seed", type=number(int, 0, 2**31 - 1), default=0, metavar="N", help="for the playouts (%(default)s)")
    add("--branches", type=number(int, 1, 20_000), default=1500, metavar="N", help="to show of a tree (%(default)s)")
    add("--out", type=Path, default=Path("trees.html"), metavar="FILE", help="the page (%(default)s)")
    return parser
