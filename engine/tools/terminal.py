"""What the tools share on the command line: numbers in flags, one-line errors and progress bars."""

from __future__ import annotations

import argparse
import contextlib
import io
import sys
from collections.abc import Callable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.progress import Progress, TextColumn
from rich.table import Table

from cython_ext import NetworkError
from engine.system.textfile import TextError
from engine.tools.client import EngineError


class UserError(ValueError):
    """A fault in what a tool was given. The message names it."""


def number(kind: type[int] | type[float], least: float, most: float) -> Callable[[str], float]:
    """An argparse type."""

    def parse(text: str) -> float:
        with contextlib.suppress(ValueError):
            if least <= kind(text) <= most:
                return kind(text)
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from {least} to {most}")

    return parse


def name_and_value(text: str) -> tuple[str, str]:
    """An argparse type."""
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def run(command: str, work: Callable[[], None]) -> int:
    """Turns what can go wrong with a user's files and engines into one line, and an exit code."""
    try:
        work()
    except (UserError, TextError, NetworkError, EngineError, MemoryError) as error:
        cause = str(error) or "out of memory"
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    else:
        return 0
    complain(command, cause)
    return 1


def complain(command: str, cause: str) -> None:
    print(f"kodachi {command}: error: {cause}", file=sys.stderr)


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def say(line: str) -> None:
    """Prints at once. What the terminal's encoding lacks is escaped."""
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def markdown_table(text_columns: Sequence[str], number_columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    table = Table(*text_columns, box=box.MARKDOWN)
    for heading in number_columns:
        table.add_column(heading, justify="right")
    for row in rows:
        table.add_row(*(cell.replace("|", "\\|") for cell in row))
    text = io.StringIO()
    Console(file=text, width=10_000, markup=False, emoji=False, color_system=None).print(table)
    return text.getvalue().strip()


@contextlib.contextmanager
def bar(label: str, total: float) -> Iterator[Callable[..., None]]:
    """Yields a function that takes how much is done, and a note to show behind the bar."""
    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[note]}"))
    console = Console(stderr=True)
    # Lines for a terminal go above the bar. Those for a file or a pipe must stay on stdout.
    with Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=2,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    ) as progress:
        task = progress.add_task(label, total=total, note="")
        yield lambda done, note="": progress.update(task, completed=done, note=note)
