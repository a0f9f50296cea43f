"""`kodachi book`: makes an opening book from records, and grows one by search."""

from engine.tools.book.command import main

__all__ = ["main"]
