"""`kodachi review`: the mistakes of a game, as a page, as KIF and as JSON."""

from engine.tools.review.command import main

__all__ = ["main"]
