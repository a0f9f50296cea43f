"""`kodachi learn`: self-play, training and testing without end."""

from engine.tools.learn.command import main

__all__ = ["main"]
