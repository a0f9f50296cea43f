"""The `kodachi` command: USI with no arguments, otherwise a tool."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from engine import __version__
from engine.system.pipes import drop_unwritable_output, fill_closed_streams

_TOOLS = {
    "bench": "measure perft, search speed and thread scaling, alone or against another engine",
    "match": "play searchers and other engines against each other, and rate them",
    "tree": "draw the trees that searchers grow from a position, as an HTML page",
    "solve": "solve mate, hisshi and helpmate problems, and look for cooks",
    "review": "find the mistakes of games, and write them as an HTML page and as KIF",
    "book": "make an opening book from records, or grow one by search",
    "scaling": "measure and simulate the tree search on many ranks",
    "learn": "play, train, test and promote networks, without end",
    "selfplay": "play games for a network to learn from",
    "train": "train a network on those games",
    "export": "write those games as PSV or hcpe positions, for other trainers",
    "generation": "play, train, and keep the new network if it wins its match",
    "tune": "tune alpha-beta's constants by its own games",
    "train-policy": "train the move policy on those games",
}
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    fill_closed_streams()
    if not arguments:
        _speak_usi()
    try:
        status = _dispatch(*arguments)
        if not status:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        # Whoever closed the pipe, as `head` does, has heard enough.
        if not isinstance(error, BrokenPipeError):
            print(f"kodachi: error: {error}", file=sys.stderr)
        status = 1
    drop_unwritable_output()
    return status


def _dispatch(command: str, *rest: str) -> int:
    if command in _TOOLS:
        tool = importlib.import_module(f"engine.tools.{command.replace('-', '_')}")
        return int(tool.main(list(rest)))
    if command == "--version":
        print(f"Kodachi {__version__}")
    elif command in ("-h", "--help", "help"):
        print(_usage())
    else:
        print(f"kodachi: error: there is no command {command!a}\n\n{_usage()}", file=sys.stderr)
        return 2
    return 0


def _usage() -> str:
    tools = "\n".join(f"  {name:14}{summary}" for name, summary in _TOOLS.items())
    return f"usage: kodachi [--version | COMMAND [--help] ...]\n\nWith no command it speaks USI.\n\ncommands:\n{tools}"


def _speak_usi() -> NoReturn:
    from engine.usi.loop import serve

    # An orderly exit would wait for any thread that a plug-in has left running.
    try:
        serve()
    except KeyboardInterrupt:
        os._exit(_INTERRUPTED)
    os._exit(0)
