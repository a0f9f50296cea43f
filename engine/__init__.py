"""The USI engine around the searchers. `engine.usi.loop` is the place to start reading."""

__version__ = "0.1.0"
