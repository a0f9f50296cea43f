"""`kodachi tune`: tunes alpha-beta's constants by its own games."""

from engine.tools.tune.command import main

__all__ = ["main"]
