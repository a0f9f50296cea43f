"""The process's standard streams: taken for USI alone, and read on a thread of their own."""

from __future__ import annotations

import contextlib
import io
import os
import stat
import sys
from collections.abc import Iterator
from typing import BinaryIO

from engine.system.textfile import EIGHT_BIT, decode

_LONGEST_LINE = 1 << 20


def fill_closed_streams() -> None:
    """Otherwise the next file to be opened would take a closed stream's place."""
    for number, (name, mode) in enumerate({"stdin": "r", "stdout": "w", "stderr": "w"}.items()):
        if getattr(sys, name) is None:
            os.dup2(os.open(os.devnull, os.O_RDWR), number)
            setattr(sys, name, os.fdopen(number, mode, closefd=False))


def drop_unwritable_output() -> None:
    """Python would try it again at exit, and complain at length."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def claim_standard_streams() -> tuple[BinaryIO, int]:
    """Returns the GUI's input and output, and puts both out of reach of a plug-in's `input`, `print` and `printf`."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    # GUIs give us a pipe for stderr and never read it. Once full, it would block whoever writes next.
    if not (os.isatty(2) or stat.S_ISREG(os.fstat(2).st_mode)):
        os.dup2(nowhere, 2)
    gui_input, gui_output = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    return gui_input, gui_output


def incoming_lines(stream: BinaryIO) -> Iterator[tuple[str, str | None]]:
    """Yields each line, and its fault if it has one. A faulty line keeps enough text to tell what it asked for."""
    with contextlib.suppress(OSError):
        while raw := stream.readline(_LONGEST_LINE + 2):
            if len(raw.rstrip(b"\r\n")) <= _LONGEST_LINE:
                yield _decode(raw)
                continue
            yield raw[:1000].decode("ascii", "replace"), "the line is longer than 1 MB"
            while raw and not raw.endswith(b"\n"):
                raw = stream.readline(_LONGEST_LINE)


def _decode(raw: bytes) -> tuple[str, str | None]:
    # Shogidokoro and ShogiGUI send paths in cp932.
    text = decode(raw, EIGHT_BIT)
    if text is not None and (text.rstrip().isprintable() or "".join(text.split()).isprintable()):
        return text.strip(), None
    return raw.decode("ascii", "replace").strip(), "the line holds bytes that are no text"
