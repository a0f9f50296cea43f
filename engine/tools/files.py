"""Writing files so that a full disk or a kill never leaves half of one."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from engine import records
from engine.tools.terminal import UserError


def write_atomically(path: Path, content: bytes | Iterable[bytes], check: Callable[[Path], None] | None = None) -> None:
    """`check` sees the new file before it takes the old one's place, and raises to keep the old one."""
    pieces = [content] if isinstance(content, bytes) else content
    if path.exists() and not path.is_file():
        # A pipe or a device has nothing to keep whole, and must not be replaced.
        with path.open("wb") as file:
            file.writelines(pieces)
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.draft")
    try:
        with draft.open("wb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if check:
            check(draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """So that a long run does not fail at its end."""
    if path.is_dir() or not path.parent.is_dir():
        raise UserError(f"cannot write {path}: it must be a file in a folder that exists")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UserError(f"cannot write {path}: permission denied")


def check_page(path: Path) -> None:
    """A slip in `--out` must not cost a game."""
    check_writable(path)
    if path.is_file() and isinstance(next(records.scan_records([path])), records.Record):
        raise UserError(f"--out {path} is a record, which the page would replace")


def remove_drafts(folder: Path) -> None:
    """Those that a kill left, there and one level below. No other process may be writing there."""
    for pattern in (".*.draft", "*/.*.kgames.*.draft"):
        for draft in folder.glob(pattern):
            draft.unlink()
