"""Opening books in YaneuraOu's `.db` format."""

from engine.book.keeper import BookKeeper  # TEMPORARY
from engine.book.selector import BookMoveSelector, book_path

__all__ = ["BookKeeper", "BookMoveSelector", "book_path"]
