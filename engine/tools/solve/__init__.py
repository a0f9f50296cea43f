"""`kodachi solve`: problems from the command line, files or folders. Each kind of problem has a module."""

from engine.tools.solve.command import main

__all__ = ["main"]
