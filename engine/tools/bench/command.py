"""The command line of `kodachi bench`, and its table."""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from engine.core.threads import CORES
from engine.system.paths import CHECKOUT, KODACHI
from engine.tools.bench.measure import SECTIONS, Bench, Measurement, Side, Work
from engine.tools.client import EngineError
from engine.tools.terminal import UserError, name_and_value


def main(arguments: Sequence[str]) -> int:
    args = _parser().parse_args(arguments)
    work = Work(args.depth, args.movetime, args.threads, args.rounds)
    sides = [Side("Kodachi", KODACHI, CHECKOUT, dict(args.option))]
    if args.against:
        # Engines expect to start in their own folder, as a GUI starts them.
        peer = args.against.absolute()
        sides.append(Side(peer.name, (str(peer),), peer.parent, dict(args.peer_option)))
    try:
        measurements, total_nodes = _measure(sides, work, args.only or list(SECTIONS))
    except (EngineError, UserError) as error:
        print(f"kodachi bench: error: {error}", file=sys.stderr)
        return 1
    Console(width=None if sys.stdout.isatty() else 120).print(_table(sides, measurements))
    if total_nodes is not None:
        print(f"Nodes searched: {total_nodes}")
    return 0


def _measure(sides: Sequence[Side], work: Work, sections: Sequence[str]) -> tuple[list[Measurement], int | None]:
    measurements: list[Measurement] = []
    with contextlib.ExitStack() as stack:
        progress = stack.enter_context(
            Progress(console=Console(stderr=True), transient=True, auto_refresh=False, disable=not sys.stderr.isatty())
        )
        bar = progress.add_task("")

        # Redrawn only between measurements, so that it takes no time from them.
        def show(label: str, done: int, total: int) -> None:
            progress.update(bar, description=label, completed=done, total=total, refresh=True)

        bench = Bench(sides, [stack.enter_context(side.start()) for side in sides], work, show)
        for name, section in SECTIONS.items():
            if name in sections:
                measurements += section(bench)
    return measurements, bench.total_nodes


def _table(sides: Sequence[Side], measurements: Sequence[Measurement]) -> Table:
    table = Table("Work", "Unit", box=box.MARKDOWN, show_edge=False)
    for name in [side.name for side in sides] + ["Ratio"] * (len(sides) - 1):
        table.add_column(Text(name), justify="right")
    for label, unit, values in measurements:
        cells = ["-" if value is None else f"{value:,.2f}" for value in values]
        if len(values) == 2:
            ours, theirs = values
            cells.append(f"{ours / theirs:.2f}" if ours is not None and theirs else "-")
        table.add_row(label, unit, *cells)
    return table


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kodachi bench",
        description="Measures Kodachi, alone or beside a peer. The search section ends with a node count that is "
        "the same on every run and machine. A ratio is Kodachi's figure over the peer's.",
    )
    add, default = parser.add_argument, Work()
    add("--against", type=Path, metavar="PATH", help="a USI engine that does the same work, turn by turn")
    add("-o", "--option", type=name_and_value, action="append", default=[], metavar="NAME=VALUE", help="for Kodachi")
    add(
        "-p",
        "--peer-option",
        type=name_and_value,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="for the peer",
    )
    add("--only", nargs="+", choices=list(SECTIONS), metavar="SECTION", help=f"any of {', '.join(SECTIONS)}")
    add("--depth", type=_positive, default=default.depth, help="of the node count's searches (%(default)s)")
    add("--movetime", type=_positive, default=default.movetime, help="ms for each timed search (%(default)s)")
    add("--threads", type=_positive, default=max(2, CORES), help="to compare with one (%(default)s)")
    add("--rounds", type=_positive, default=default.rounds, help="of perft, launch and stop (%(default)s)")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
