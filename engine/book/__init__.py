"""Opening books in YaneuraOu's `.db` format."""

from engine.book.selector import BookMoveSelector, book_path

__all__ = ["BookMoveSelector", "book_path"]
