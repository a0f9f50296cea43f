"""The command line of `kodachi tree`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from cython_ext import Move, Position
from engine.core.evaluations import SHIPPED
from engine.core.plugins import load_plug_ins, set_up_seconds
from engine.tools.engines import evaluation_named, open_engine, raise_first
from engine.tools.files import check_page, write_atomically
from engine.tools.player_spec import parse_player_spec
from engine.tools.terminal import UserError, bar, complain, number, run, warn
from engine.tools.tree.page import NamedTree, page
from engine.tools.tree.roots import read_roots
from searchers import Filename, SearchThread
from searchers.registry import Registry
from searchers.tree import PRESETS, TreeSearcher
from searchers.tree.growth import grow_on
from searchers.tree.mix import with_settings

_SIMULATIONS = 1500
# With a limit, and nobody to say `stop`, the Engine watches for a hook that hangs.
_NEVER_REACHED = 10**15
_MEGABYTES = 64


class _Wanted(NamedTuple):
    name: str
    searcher: type[TreeSearcher]
    options: dict[str, object]


def main(arguments: Sequence[str]) -> int:
    flags = _parser().parse_intermixed_args(arguments)
    if not flags.movetime:
        flags.simulations = flags.simulations or _SIMULATIONS
    return run("tree", lambda: _write_pages(flags))


def _write_pages(flags: argparse.Namespace) -> None:
    # A record is welcome among the searchers too.
    paths = [text for text in flags.searchers if parse_player_spec(text).target not in PRESETS and os.path.exists(text)]
    texts = [text for text in flags.searchers if text not in paths] or [*PRESETS]
    trees = _tree_searchers(texts)
    wanted = [_read_searcher(text, trees) for text in texts]
    check_page(flags.out)
    sources = paths + [flags.position] * (not paths or flags.position != "startpos")
    roots = [root for source in sources for root in read_roots(source, flags.ply)]
    for index, root in enumerate(roots, 1):
        if isinstance(root, Position):
            out = flags.out if len(roots) == 1 else flags.out.with_stem(f"{flags.out.stem}-{index}")
            _write_page(root, wanted, flags, out)
        elif len(roots) == 1:
            raise root
        else:
            complain("tree", str(root))
    if bad := sum(not isinstance(root, Position) for root in roots):
        raise UserError(f"{bad} of {len(roots)} records could not be drawn")


def _write_page(position: Position, wanted: Sequence[_Wanted], flags: argparse.Namespace, out: Path) -> None:
    trees = _grow_trees(position, wanted, flags)
    limit = f"{flags.movetime:,} ms" if flags.movetime else f"{flags.simulations:,} simulations"
    caption = f"{limit} each. Evaluation: {Path(flags.eval).name}. Seed: {flags.seed}."
    write_atomically(out, page(position, trees, caption, flags.branches).encode(errors="replace"))
    print(out.absolute().as_uri())


def _read_searcher(text: str, trees: Mapping[str, type[TreeSearcher]]) -> _Wanted:
    name, target, options = parse_player_spec(text)
    if not (searcher := trees.get(target)):
        raise UserError(f"there is no tree searcher {target!r}; choose from {', '.join(trees)}")
    try:
        settings = dict(_read_setting(searcher, *option) for option in options.items())
        with_settings(searcher.mix, settings)
    except ValueError as error:
        raise UserError(f"{name}: {error}") from None
    return _Wanted(name, searcher, settings)


def _tree_searchers(texts: Sequence[str]) -> dict[str, type[TreeSearcher]]:
    """Plug-ins are loaded only if they may be needed."""
    needs_plug_ins = any(parse_player_spec(text).target not in PRESETS for text in texts)
    registry = load_plug_ins(warn, set_up_seconds(warn) / 2) if needs_plug_ins else Registry()
    return {name: kind for name, kind in registry.classes.items() if issubclass(kind, TreeSearcher)}


def _read_setting(searcher: type[TreeSearcher], name: str, text: str) -> tuple[str, object]:
    options = [*searcher.options, Filename("PolicyFile")]
    for option in options:
        if option.name.lower() == name.lower():
            return option.name, option.parse(text)
    raise ValueError(f"there is no tree option {name}; choose from {', '.join(option.name for option in options)}")


def _grow_trees(position: Position, wanted: Sequence[_Wanted], flags: argparse.Namespace) -> list[NamedTree]:
    evaluation, trees = evaluation_named(flags.eval), list[NamedTree]()

    def think(self: TreeSearcher, main: SearchThread) -> Move:
        """It counts simulations, which are no limit of a `go`, and keeps its tree for the page."""
        mix, growth = grow_on(self, main, flags.simulations, flags.movetime, flags.seed, flags.branches)
        trees.append(NamedTree(wanted[len(trees)].name, mix, growth))
        return cast(Move, growth.move)

    with bar("Growing", len(wanted)) as show:
        for _, searcher, options in wanted:
            show(len(trees))
            grower = type(searcher.__name__, (searcher,), {"name": f"{searcher.name}.tree", "think": think})
            with open_engine({"Searcher": grower, "EvalFile": evaluation, "USI_Hash": _MEGABYTES}) as engine:
                try:
                    engine.configure(options)
                except ValueError as error:
                    raise UserError(error) from None
                raise_first(engine.prepare())
                # Naming the moves makes the Engine search where it would rather declare a win.
                engine.go(position, searchmoves=position.legal_moves(), nodes=_NEVER_REACHED)
                engine.expect_no_stop()
                result = engine.wait()
                raise_first(result.errors if result else ())
    return trees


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
    add("--eval", default=SHIPPED, metavar="NAME", help="shipped, handcrafted, a plug-in, or a network (%(default)s)")
    add("--seed", type=number(int, 0, 2**31 - 1), default=0, metavar="N", help="for the playouts (%(default)s)")
    add("--branches", type=number(int, 1, 20_000), default=1500, metavar="N", help="to show of a tree (%(default)s)")
    add("--out", type=Path, default=Path("trees.html"), metavar="FILE", help="the page (%(default)s)")
    return parser
